// The convention of a model, and its uses.
#include "support/layout.hpp"

using namespace bss;
using namespace bss::test;

namespace {

template <class S> Matrix<S> centred(const Matrix<S> &x, const Matrix<S> &mean) {
    return Matrix<S>::from(x.rows(), x.cols(),
                           [&](Index i, Index t) { return x(i, t) - mean(i, 0); });
}

template <class S> Matrix<S> covariance_of(const Matrix<S> &centred) {
    return 1.0 / static_cast<double>(centred.cols()) * times_adjoint(centred, centred);
}

template <class S>
Matrix<S> removed(const Model &model, const Matrix<S> &x, const std::vector<Index> &components) {
    const Context context;
    Matrix<S> cleaned(x.rows(), x.cols());
    const bss_view in = view_of(x);
    const bss_buffer out = buffer_of(cleaned);
    context.require(
        bss_remove(context, model, &in, components.data(), std::ssize(components), &out));
    return cleaned;
}

template <class S> void follows_the_convention(const Matrix<S> &x, const char *pipeline) {
    const Context context;
    const Model model = fit(pipeline, x);
    const Index n = model.components();
    const Matrix<S> w = model.unmixing<S>();
    const Matrix<S> a = model.mixing<S>();
    const Matrix<S> c = covariance_of(centred(x, model.mean<S>()));
    const Matrix<S> y = model.transform(x);
    assert_below(max_abs(y - w * centred(x, model.mean<S>())), 1e-9);
    assert_below(max_abs(a - times_adjoint(c, w) * inverse(congruence(w, c))), 1e-8);

    Matrix<S> correlation(n, n);
    const bss_buffer out = buffer_of(correlation);
    context.require(bss_model_correlation(context, model, &out));
    assert_below(max_abs(correlation - covariance_of(y)), 1e-9);

    double total = 0;
    for (Index i = 0; i < x.rows(); ++i) {
        total += std::real(c(i, i));
    }
    const Vector explained = model.explained_variance();
    assert_true(std::ranges::is_sorted(explained, std::greater()));
    for (Index j = 0; j < n; ++j) {
        assert_near(correlation(j, j), 1.0, 1e-12);
        const Matrix<S> column = columns(a, j, 1);
        assert_near(explained[j], dot(column, column) / total, 1e-9);
        const std::span<const S> entries(column.data(), column.size());
        const double largest =
            std::abs(std::ranges::max(entries, {}, [](S v) { return std::abs(v); }));
        const S anchor = *std::ranges::find_if(
            entries, [&](S v) { return std::abs(v) >= largest / parts_of<S>; });
        assert_near(anchor, std::abs(anchor), 1e-12);
    }

    Matrix<S> rebuilt(x.rows(), x.cols());
    const bss_view sources = view_of(y);
    const bss_buffer channels = buffer_of(rebuilt);
    context.require(bss_inverse_transform(context, model, &sources, &channels));
    assert_below(max_abs(centred(rebuilt, model.mean<S>()) - a * y), 1e-9);
    assert_true(identical(removed(model, x, {}), x));
    assert_below(max_abs(removed(model, x, {1, 1}) -
                         (x - columns(a, 1, 1) * Matrix<S>(1, y.cols(), y.row(1)))),
                 1e-9);
}

void every_method_follows_one_convention(void **) {
    const Matrix<> x = mixture({Law::uniform, Law::exponential}, 6, 4001, 1).x;
    for (const char *pipeline :
         {"whiten", "jade | oforia", "whiten(components=3) | jade", "auto", "innovations | auto"}) {
        follows_the_convention(x, pipeline);
    }
    follows_the_convention(Random(1).gaussian(60, 400), "whiten");
    for (const char *pipeline : {"jade", "whiten(components=3) | acdc", "auto"}) {
        follows_the_convention(complex_mixture(5, 4001, 1).x, pipeline);
    }
}

void whitening_gives_principal_or_nearest_components(void **) {
    const Matrix<> x = scale_rows({1, 30, 1, 0.1}, mixture({Law::uniform}, 4, 3000, 2).x);
    const Matrix<> c = covariance_of(centred(x, fit("whiten", x).mean()));
    auto [values, axes] = eigen_hermitian(c);
    const double first_two = (values[0] + values[1]) / (c(0, 0) + c(1, 1) + c(2, 2) + c(3, 3));
    std::ranges::transform(values, values.begin(), [](double v) { return 1 / std::sqrt(v); });
    const Matrix<> pca = scale_rows(values, axes);
    assert_below(row_distance(fit("whiten", x).unmixing(), pca), 1e-7);
    assert_below(row_distance(fit("whiten(components=2)", x).unmixing(), pca.top(2)), 1e-7);
    assert_below(row_distance(fit("whiten(method=zca)", x).unmixing(), inverse_sqrt(c)), 1e-7);
    assert_int_equal(fit(text("whiten(variance=", first_two - 1e-9, ")"), x).components(), 2);
    assert_int_equal(fit(text("whiten(variance=", first_two + 1e-9, ")"), x).components(), 3);

    const char *standardised = "whiten(components=2, units=standardised)";
    const Matrix<> other_units = scale_rows({1e3, 1e-4, 1, 7}, x);
    assert_below(row_distance(fit(standardised, other_units).transform(other_units),
                              fit(standardised, x).transform(x)),
                 1e-8);
}

void a_fit_continues_from_a_model(void **) {
    const Context context;
    const Matrix<> x = mixture({Law::uniform, Law::laplace}, 4, 5000, 3).x;
    const Model start = fit("jade", x);
    const bss_view view = view_of(x);
    const Outcome continued = attempt(context, [&](bss_model **model) {
        return bss_fit_segments(context, "oforia", &view, nullptr, 1, nullptr, start, model);
    });
    assert_string_equal(bss_model_pipeline(continued.model), "oforia");
    assert_string_equal(bss_model_pipeline(fit("oforia | whiten(method=zca) | oforia", x)),
                        "whiten | cumulants | jade | oforia | whiten(method=zca) | oforia");
    assert_below(row_distance(continued.model.unmixing(), fit("jade | oforia", x).unmixing()),
                 1e-9);
}

void a_model_is_made_from_given_matrices(void **) {
    const Context context;
    Random random(4);
    const auto create = [&](const Matrix<> &mean, const Matrix<> &w) {
        const bss_view views[] = {view_of(mean), view_of(w)};
        return attempt(context, [&](bss_model **model) {
            return bss_model_create(context, views, views + 1, nullptr, model);
        });
    };
    const Matrix<> mean = random.gaussian(5, 1);
    for (const Matrix<> &w : {random.gaussian(3, 5),
                              adjoint(scale_rows({1, 1e13, 1, 1e-5, 1}, random.gaussian(5, 5)))}) {
        const Model model = create(mean, w).model;
        assert_true(identical(model.unmixing(), w) && identical(model.mean(), mean));
        assert_below(max_abs(w * model.mixing() - Matrix<>::identity(w.rows())), 1e-12);
        assert_true(std::isnan(model.kurtosis()[0]));
    }
    assert_mentions(create(mean, Matrix<>(2, 5)).message, "not linearly independent");
    assert_mentions(create(mean, random.gaussian(6, 5)).message, "6 rows and 5 columns");
    assert_mentions(create(mean, random.gaussian(4, 4)).message, "mean must be a vector of 4");
}

void wrong_arguments_leave_the_output_untouched(void **) {
    const Context context;
    Matrix<> x = mixture({Law::uniform}, 3, 500, 5).x;
    const Matrix<> original = x;
    const Model model = fit("jade", x);
    Matrix<> y = 2.0 * x;
    const bss_view in = view_of(x);
    const bss_buffer out = buffer_of(y);
    const auto refused = [&](bss_status status, const char *words) {
        assert_int_equal(status, BSS_ERROR_ARGUMENT);
        assert_mentions(context.error(), words);
        assert_true(identical(x, original) && identical(y, 2.0 * original));
    };
    const auto transform = [&](bss_view from, bss_buffer to) {
        return bss_transform(context, model, &from, &to);
    };
    refused(bss_transform(context, nullptr, &in, &out), "model is NULL");
    refused(bss_transform(context, model, nullptr, &out), "x is NULL");
    refused(bss_transform(context, model, &in, nullptr), "sources is NULL");
    refused(transform(bss_planar(nullptr, BSS_F64, 3, 500), out), "NULL data");
    refused(transform(bss_planar(x.data(), 99, 3, 500), out), "unknown element type");
    refused(transform(bss_planar(x.data(), BSS_F64, 2, 500), out), "must have 3 rows");
    refused(transform(bss_planar(x.data(), BSS_C64, 3, 500), out), "must be real");
    refused(transform(in, bss_planar_buffer(y.data(), BSS_F64, 3, 499)), "500 columns");
    refused(transform(in, bss_planar_buffer(y.data(), BSS_I32, 3, 500)), "floating-point");
    refused(transform(in, {y.data(), BSS_F64, 3, 500, 1, 1}), "elements overlap");
    refused(transform(in, buffer_of(x)), "sources overlaps x");
    refused(bss_model_unmixing(context, model, &out), "must have 3 rows and 3 columns");
    const Index beyond = 3;
    refused(bss_remove(context, model, &in, &beyond, 1, &out), "no component 3");
    refused(bss_remove(context, model, &in, nullptr, 1, &out), "components is NULL");
    refused(bss_fit(context, "jade", &in, nullptr), "model is NULL");
    refused(
        try_fit("jade", {x.data(), BSS_F64, 1LL << 40, 1LL << 40, 1LL << 40, 1}, context).status,
        "overflow");
    refused(try_fit("jade", {x.data(), BSS_F64, -3, 500, 500, 1}, context).status, "negative");
    refused(bss_context_set_threads(context, -1), "threads");
    assert_int_equal(bss_transform(nullptr, model, &in, &out), BSS_ERROR_ARGUMENT);
    assert_int_equal(bss_model_components(nullptr), 0);

    x(2, 321) = NAN;
    assert_int_equal(transform(in, out), BSS_ERROR_DATA);
    assert_mentions(context.error(), "channel 2 of x is NaN or infinite at sample 321");
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_method_follows_one_convention),
        cmocka_unit_test(whitening_gives_principal_or_nearest_components),
        cmocka_unit_test(a_fit_continues_from_a_model),
        cmocka_unit_test(a_model_is_made_from_given_matrices),
        cmocka_unit_test(wrong_arguments_leave_the_output_untouched),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
