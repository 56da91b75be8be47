// Every SIMD kernel of the core against a plain loop.
#include "common/stage.hpp"
#include "common/unitary.hpp"
#include "numerics/packing.hpp"
#include "support/layout.hpp"

using namespace bss;
using namespace bss::test;

namespace {

template <class S> Matrix<S> plain_product(const Matrix<S> &a, const Matrix<S> &b) {
    return Matrix<S>::from(a.rows(), b.cols(), [&](Index i, Index j) {
        S sum = 0;
        for (Index k = 0; k < a.cols(); ++k) {
            sum += a(i, k) * b(k, j);
        }
        return sum;
    });
}

template <class Real> void products_match(double tolerance) {
    Random random(1);
    for (Index rows = 1; rows <= 15; ++rows) {
        const Index inner = 16 - rows;
        const Index length = rows == 7 ? 1200 : 16 * rows;
        const Array<Real> a(random.gaussian(rows, inner), Layout::planar);
        const Array<Real> x(random.gaussian(inner, length), Layout::planar);
        const Array<Real> y(Matrix<>(rows, length), Layout::planar);
        const auto rows_of = [](const Array<Real> &array) {
            return Rows<Real>{static_cast<Real *>(array.buffer().data), array.view().rows,
                              array.view().cols};
        };
        multiply(rows_of(a), rows_of(x), length, rows_of(y));
        assert_below(max_abs(y.values() - plain_product(a.values(), x.values())), tolerance);

        // Any length, and nothing past it.
        const Array<Real> bias(random.gaussian(1, length), Layout::planar);
        const Index ragged = rows * rows;
        const Matrix<> plain = y.values();
        multiply(rows_of(a), rows_of(x), ragged, rows_of(y),
                 Bias<Real>{.of_column = rows_of(bias)[0]});
        const Matrix<> added = bias.values();
        assert_below(max_abs(y.values() - Matrix<>::from(rows, length,
                                                         [&](Index i, Index t) {
                                                             return plain(i, t) +
                                                                    (t < ragged ? added(0, t) : 0);
                                                         })),
                     tolerance);

        const Matrix<> before = random.gaussian(rows, inner);
        Matrix<> sums = before;
        add_products(rows_of(y), rows_of(x), length, {sums.data(), rows, inner});
        assert_below(max_abs(sums - before - plain_product(y.values(), adjoint(x.values()))),
                     tolerance * length);
    }
}

void products_match_plain_loops(void **) {
    products_match<double>(1e-13);
    products_match<float>(1e-5);
}

template <class S> void matrix_products_match() {
    Random random(5);
    // The last complex pair is large enough for OpenBLAS.
    for (const auto &[rows, inner, cols] : {std::array<Index, 3>{1, 1, 1},
                                            {3, 0, 2},
                                            {5, 7, 3},
                                            {9, 32, 11},
                                            {7, 53, 1},
                                            {200, 215, 205}}) {
        const Matrix<S> a = random.gaussian<S>(rows, inner);
        const Matrix<S> b = random.gaussian<S>(inner, cols);
        const Matrix<S> expected = plain_product(a, b);
        assert_below(max_abs(a * b - expected), 1e-12);
        assert_below(max_abs(times_adjoint(a, adjoint(b)) - expected), 1e-12);
    }
}

template <class S> void polar_factors_match() {
    Random random(6);
    for (const Index n : {1, 2, 9, 40, 100}) {
        const Singular<S> parts = singular_values(random.gaussian<S>(n, n));
        for (const double smallest : {1.0, 0.9, 1e-2, 1e-5, 0.0}) {
            Vector values(n, 7);
            values.back() *= smallest;
            const Matrix<S> m = parts.left * scale_rows(values, parts.right);
            const Matrix<S> found = nearest_unitary(m);
            assert_below(max_abs(times_adjoint(found, found) - Matrix<S>::identity(n)), 1e-14);
            assert_below(smallest * max_abs(found - parts.left * parts.right), 1e-14);
        }
    }
}

// Sizes on both sides of each change of LAPACK routine.
template <class S> void decompositions_match() {
    Random random(7);
    for (const Index n : {1, 2, 30, 64, 65, 81, 161}) {
        const auto identity = Matrix<S>::identity(n);
        const Matrix<S> a = random.gaussian<S>(n, n);
        assert_below(max_abs(a * inverse(a) - identity), 1e-10);
        // Half of the eigenvalues are equal.
        const Matrix<S> half = columns(a, 0, n / 2);
        const Matrix<S> m = times_adjoint(half, half) + identity;
        const auto [values, axes] = eigen_hermitian(m);
        assert_true(std::ranges::is_sorted(values, std::greater()));
        assert_below(max_abs(times_adjoint(axes, axes) - identity), 1e-11);
        assert_below(max_abs(axes * m - scale_rows(values, axes)), 1e-13 * values.front());
    }
}

void matrix_algebra_matches_its_definition(void **) {
    decompositions_match<double>();
    decompositions_match<Complex>();
    matrix_products_match<double>();
    matrix_products_match<Complex>();
    polar_factors_match<double>();
    polar_factors_match<Complex>();
}

Matrix<> captured_set;
Matrix<Complex> captured_unmixing;

template <class S> void capture(Job &job) {
    const Matrix<S> w = job.unmixing<S>();
    captured_unmixing =
        Matrix<Complex>::from(w.rows(), w.cols(), [&](Index i, Index j) { return w(i, j); });
    captured_set = {job.matrices().count, job.matrices().stride, job.matrices().data};
}

const Stage stage({
    .name = "capture",
    .help = "Copies the set and the basis that it is in",
    .needs = BSS_MATRICES,
    .run = capture<double>,
    .run_complex = capture<Complex>,
});

// Matrix m of the set is Q(B), with entries sum over k, l of cum(y_i, y_j*, y_k, y_l*) B_lk.
template <class S>
void cumulants_match(const Matrix<S> &x, const Vector &weights, const char *stage = "cumulants",
                     double tolerance = 1e-8) {
    const Model model = fit_weighted(text(stage, " | capture"), view_of(x), weights);
    const Index n = x.rows();
    const Matrix<S> mean = model.mean<S>();
    const Matrix<Complex> y =
        captured_unmixing *
        Matrix<Complex>::from(n, x.cols(), [&](Index i, Index t) { return x(i, t) - mean(i, 0); });
    const auto expect = [&](auto term) {
        Complex sum = 0;
        double total = 0;
        for (Index t = 0; t < y.cols(); ++t) {
            sum += weights[t] * term(t);
            total += weights[t];
        }
        return sum / total;
    };
    const auto c = Matrix<Complex>::from(n, n, [&](Index i, Index j) {
        return expect([&](Index t) { return y(i, t) * std::conj(y(j, t)); });
    });
    const auto r = Matrix<Complex>::from(
        n, n, [&](Index i, Index j) { return expect([&](Index t) { return y(i, t) * y(j, t); }); });
    const auto cumulant = [&](Index i, Index j, Index k, Index l) {
        return expect([&](Index t) { return y(i, t) * y(k, t) * std::conj(y(j, t) * y(l, t)); }) -
               c(i, j) * c(k, l) - c(i, l) * c(k, j) - r(i, k) * std::conj(r(j, l));
    };

    assert_int_equal(captured_set.rows(), packed_size<S>(n));
    for (Index m = 0; m < captured_set.rows(); ++m) {
        Vector unit(captured_set.cols());
        unit[m] = 1;
        const Matrix<S> b = unpack<S>(n, unit.data());
        const Matrix<S> found = unpack<S>(n, captured_set.row(m));
        Matrix<Complex> gap =
            Matrix<Complex>::from(n, n, [&](Index i, Index j) { return found(i, j); });
        for (Index lk = 0; lk < n * n; ++lk) {
            for (Index ij = 0; ij < n * n && b.data()[lk] != 0.0; ++ij) {
                gap.data()[ij] -= cumulant(ij / n, ij % n, lk % n, lk / n) * b.data()[lk];
            }
        }
        assert_below(max_abs(gap), tolerance);
    }
}

void cumulants_match_their_definition(void **) {
    const Context context;
    context.require(bss_register_plugin(context, bss_plugin_v1()));
    Random random(2);
    const auto uneven = [&](Index count) {
        Vector weights(count);
        std::ranges::generate(weights, [&] { return std::max(0.0, random.unit() - 0.1); });
        return weights;
    };
    for (const Index n : {1, 2, 5, 21}) { // 21 real and 15 complex channels take two panels
        const Index samples = n < 10 ? 777 : 70;
        const Matrix<> x = mixture({Law::exponential, Law::uniform}, n, samples, n).x;
        cumulants_match(x, n == 5 ? uneven(samples) : Vector(samples, 1));
        const Index m = std::min<Index>(n, 15);
        cumulants_match(complex_mixture(m, samples, n).x,
                        n == 2 ? uneven(samples) : Vector(samples, 1));
    }
    cumulants_match(random.gaussian<Complex>(3, 600), Vector(600, 1));

    const char *single = "cumulants(precision=single)";
    cumulants_match(mixture({Law::exponential}, 5, 1500, 1).x, uneven(1500), single, 1e-5);
    cumulants_match(complex_mixture(5, 1500, 1).x, Vector(1500, 1), single, 1e-5);
}

void large_complex_cumulants_lose_no_accuracy(void **) {
    const auto unmixing = [](const char *precision, const Matrix<Complex> &x) {
        return fit(text("cumulants(precision=", precision, ") | jade"), x).unmixing<Complex>();
    };
    Mixture<Complex> m = complex_mixture(5, 400'000, 1);
    const Matrix<Complex> automatic = unmixing("auto", m.x);
    const Matrix<Complex> exact = unmixing("double", m.x);
    assert_false(identical(automatic, exact));
    assert_below(row_distance(automatic, exact), 1e-5);

    // In floats, the rounding errors of one pulse would rival the other sources' moments.
    m.sources(0, 777) = 1e4;
    const Matrix<Complex> pulsed = m.mixing * m.sources;
    assert_true(identical(unmixing("auto", pulsed), unmixing("double", pulsed)));
}

// Loads and stores, through the transform and the covariance.
template <class In, class Out, class S> void converts(const Matrix<S> &exact, double tolerance) {
    const Context context;
    const Model reference = fit("whiten", exact);
    const Matrix<S> mean = reference.mean<S>();
    const Matrix<S> expected = reference.unmixing<S>() *
                               Matrix<S>::from(exact.rows(), exact.cols(), [&](Index i, Index t) {
                                   return exact(i, t) - mean(i, 0);
                               });
    for (const Layout layout : all_layouts) {
        const Array<In> x(exact, layout);
        assert_true(identical(fit("whiten", x.view(), context).template unmixing<S>(),
                              reference.unmixing<S>()));
        const Array<Out> y(0.0 * exact, layout);
        const bss_view in = x.view();
        context.require(bss_transform(context, reference, &in, &y.buffer()));
        assert_below(max_abs(y.template values<S>() - expected), tolerance);
    }
}

void every_type_and_layout_converts(void **) {
    Random random(3);
    const auto small_integer = [&](Index, Index) { return std::floor(250 * random.unit()); };
    for (const Index n : {1, 2, 3, 4, 5, 8, 11, 17}) {
        const auto x = Matrix<>::from(n, 301, small_integer);
        converts<double, double>(x, 1e-12);
        converts<double, float>(x, 1e-6);
        converts<float, float>(x, 1e-5);
        converts<std::int32_t, double>(x - 100 * Matrix<>::from(n, 301, small_integer), 1e-12);
        converts<std::int16_t, float>(-100.0 * x, 1e-5);
        converts<std::uint8_t, double>(x, 1e-12);
        const auto z = Matrix<Complex>::from(
            n, 301, [&](Index i, Index t) { return Complex(x(i, t), small_integer(i, t)); });
        converts<Complex, Complex>(z, 1e-12);
        converts<std::complex<float>, std::complex<float>>(z, 1e-5);
    }
}

template <class S>
void kurtosis_matches(const Matrix<S> &x, const char *pipeline, double tolerance) {
    const Model model = fit(pipeline, x);
    const Matrix<S> y = model.transform(x);
    for (Index i = 0; i < y.rows(); ++i) {
        double fourth = 0;
        S pseudo = 0;
        for (Index t = 0; t < y.cols(); ++t) {
            fourth += square(power(y(i, t))) / static_cast<double>(y.cols());
            pseudo += y(i, t) * y(i, t) / static_cast<double>(y.cols());
        }
        assert_near(model.kurtosis()[i], fourth - 2 - power(pseudo), tolerance);
    }
}

void kurtosis_matches_its_definition(void **) {
    const Matrix<> x = mixture({Law::laplace, Law::uniform}, 5, 3001, 4).x;
    const Matrix<Complex> z = complex_mixture(4, 3001, 4).x;
    kurtosis_matches(x, "jade", 1e-9);
    kurtosis_matches(z, "jade", 1e-9);
    kurtosis_matches(x, "fastica", 1e-4);
    kurtosis_matches(z, "fastica", 1e-4);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(products_match_plain_loops),
        cmocka_unit_test(matrix_algebra_matches_its_definition),
        cmocka_unit_test(cumulants_match_their_definition),
        cmocka_unit_test(large_complex_cumulants_lose_no_accuracy),
        cmocka_unit_test(every_type_and_layout_converts),
        cmocka_unit_test(kurtosis_matches_its_definition),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
