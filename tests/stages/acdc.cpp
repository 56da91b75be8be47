// The acdc stage, and bss_diagonalize with both solvers.
#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

template <class S> using Set = std::vector<Matrix<S>>;

template <class S> Matrix<S> conditioned(Random &random, Index n, double condition) {
    Singular<S> svd = singular_values(random.gaussian<S>(n, n));
    for (Index i = 0; i < n; ++i) {
        svd.values[i] = std::pow(condition, -static_cast<double>(i) / (n - 1));
    }
    return svd.left * scale_rows(svd.values, svd.right);
}

// Indefinite matrices A diag(lambda) A^H, plus Hermitian noise.
template <class S>
Set<S> set_of(Random &random, const Matrix<S> &a, Index count, double noise = 0) {
    const Index n = a.rows();
    Set<S> set;
    for (Index k = 0; k < count; ++k) {
        const Matrix<> lambda = random.gaussian(1, n);
        const Matrix<S> error = noise * random.gaussian<S>(n, n);
        set.push_back(a * scale_rows(Vector(lambda.data(), lambda.data() + n), adjoint(a)) + error +
                      adjoint(error));
    }
    return set;
}

template <class S>
Matrix<S> diagonalize(const std::string &solver, const Set<S> &set, const Vector &weights = {},
                      bool must_converge = true) {
    std::vector<bss_view> views;
    for (const Matrix<S> &matrix : set) {
        views.push_back(view_of(matrix));
    }
    Matrix<S> v(set[0].rows(), set[0].rows());
    const bss_view given = view_of(weights);
    const bss_buffer out = buffer_of(v);
    const Context context;
    const bss_status status =
        bss_diagonalize(context, solver.c_str(), views.data(), weights.empty() ? nullptr : &given,
                        std::ssize(set), &out);
    context.require(status == BSS_NOT_CONVERGED && !must_converge ? BSS_OK : status);
    return v;
}

// 0 for a scaled permutation, and at most 1.
template <class S> double amari_index(const Matrix<S> &global) {
    const Index n = global.rows();
    double index = 0;
    for (const Matrix<S> &m : {global, adjoint(global)}) {
        for (Index i = 0; i < n; ++i) {
            double sum = 0;
            double largest = 0;
            for (Index j = 0; j < n; ++j) {
                sum += std::abs(m(i, j));
                largest = std::max(largest, std::abs(m(i, j)));
            }
            index += sum / largest - 1;
        }
    }
    return index / (2 * n * (n - 1));
}

// The sum of |M - A diag(lambda) A^H|^2 at the best diagonals, by least squares on all entries.
template <class S> double cost_of(const Matrix<S> &a, const Set<S> &set) {
    const Index n = a.rows();
    const auto design = Matrix<S>::from(n * n, n, [&](Index entry, Index l) {
        return a(entry / n, l) * conjugate(a(entry % n, l));
    });
    double cost = 0;
    for (const Matrix<S> &matrix : set) {
        const Matrix<S> entries(n * n, 1, matrix.data());
        const Matrix<S> residual =
            entries - design * solve(adjoint(design) * design, adjoint(design) * entries);
        cost += dot(residual, residual);
    }
    return cost;
}

template <class S> void recovers_exact_problems(void **) {
    Random random(1);
    for (const double condition : {1.0, 10.0, 100.0}) {
        for (const Index n : {2, 4, 7, 16}) {
            for (const Index count : {2, 3, 10, 10, 10, 40}) {
                const Matrix<S> a = conditioned<S>(random, n, condition);
                assert_below(amari_index(diagonalize("acdc", set_of(random, a, count)) * a), 1e-6);
            }
        }
    }
}

// With noise, no start is the answer, so this is the test of the sweeps.
template <class S> void descends_to_a_minimum(void **) {
    Random random(2);
    for (const double condition : {2.0, 10.0, 100.0}) {
        const Matrix<S> a = conditioned<S>(random, 5, condition);
        const Set<S> set = set_of(random, a, 12, 0.01 / square(condition));
        Vector costs;
        for (Index sweeps = 1; sweeps <= 25; ++sweeps) {
            const Matrix<S> v = diagonalize(text("acdc(max_iter=", sweeps, ")"), set, {}, false);
            costs.push_back(cost_of(inverse(v), set));
            assert_below(costs.back(), costs[std::max<Index>(0, sweeps - 2)] * (1 + 1e-7));
        }
        const Matrix<S> found = inverse(diagonalize("acdc", set));
        const double least = cost_of(found, set);
        assert_below(least, costs.front() * (1 - 1e-4));
        assert_below(least, cost_of(a, set));
        for (int nudge = 0; nudge < 20; ++nudge) {
            const Matrix<S> step = (1e-5 / condition) * (found * random.gaussian<S>(5, 5));
            assert_below(least, std::min(cost_of(found + step, set), cost_of(found - step, set)));
        }
    }
}

template <class S> void both_solvers_find_a_rotation(void **) {
    Random random(3);
    const Matrix<S> a = conditioned<S>(random, 9, 1);
    const Set<S> set = set_of(random, a, 6);
    for (const char *solver : {"", "jade(solver=jacobi)", "jade(solver=lbfgs)", "acdc"}) {
        assert_below(row_distance(diagonalize(solver, set), adjoint(a)), 1e-6);
    }
}

template <class S> void a_weight_counts_as_copies(void **) {
    Random random(4);
    const Set<S> set = set_of(random, conditioned<S>(random, 4, 1), 5, 0.05);
    const Set<S> copies{set[0], set[0], set[0], set[1], set[3], set[3], set[4]};
    for (const char *solver : {"jade(tol=1e-10)", "acdc(tol=1e-10)"}) {
        const Matrix<S> weighted = diagonalize(solver, set, {3, 1, 0, 2, 1});
        assert_below(row_distance(weighted, diagonalize(solver, copies)), 1e-6);
        assert_below(1e-3, row_distance(weighted, diagonalize(solver, set)));
    }
}

void sets_with_many_solutions_get_one(void **) {
    Random random(5);
    const Matrix<> a = conditioned<double>(random, 4, 5);
    const Matrix<> singular = times_adjoint(columns(a, 0, 2), columns(a, 0, 2));
    const Matrix<> lone = set_of(random, a, 1)[0];
    for (const Set<double> &set : {Set<double>{lone}, Set<double>{lone, 2.0 * lone},
                                   Set<double>{singular}, Set<double>{Matrix<>::identity(4)}}) {
        const Matrix<> v = diagonalize("acdc", set);
        Matrix<> off_diagonal = congruence(v, set[0]);
        for (Index i = 0; i < 4; ++i) {
            off_diagonal(i, i) = 0;
        }
        assert_below(max_abs(off_diagonal), 1e-6);
        assert_below(1e-4, singular_values(v).values.back());
    }
}

void a_set_with_no_best_fit_is_no_success(void **) {
    const Vector entries{0, 1, 1, 0, 1, 0, 0, -1};
    const bss_view set[] = {bss_planar(&entries[0], BSS_F64, 2, 2),
                            bss_planar(&entries[4], BSS_F64, 2, 2)};
    Matrix<> v(2, 2);
    const bss_buffer out = buffer_of(v);
    assert_int_equal(bss_diagonalize(Context(), "acdc", set, nullptr, 2, &out), BSS_NOT_CONVERGED);
    assert_true(all_finite(v.reals()));
}

// Five sources in six channels, with noise in the same five dimensions.
void a_common_null_space_gets_a_row(void **) {
    Random random(6);
    for (int trial = 0; trial < 10; ++trial) {
        const Matrix<> a = conditioned<double>(random, 5, 3);
        const Matrix<> embedding = columns(conditioned<double>(random, 6, 1), 0, 5);
        Set<double> set = set_of(random, a, 20, 0.01);
        const Matrix<> expected = times_adjoint(diagonalize("acdc", set), embedding);
        for (Matrix<> &matrix : set) {
            matrix = congruence(embedding, matrix);
        }
        const Matrix<> v = diagonalize("acdc", set);
        assert_below(0.05, singular_values(v).values.back());
        const Matrix<> cosines = times_adjoint(expected, v);
        for (Index i = 0; i < 5; ++i) {
            assert_near(max_abs(Matrix<>(1, 6, cosines.row(i))), 1, 1e-6);
        }
    }
}

// Plain least squares leaves these matrices with correlations near 1.
void diagonalises_real_covariances(void **) {
    const Matrix<> eeg = eeglab_data().top(8);
    const auto referencing =
        Matrix<>::from(8, 8, [](Index i, Index j) { return (i == j) - 0.125; });
    for (const Index rank : {8, 7}) {
        const Matrix<> x = rank == 8 ? eeg : referencing * eeg;
        Set<double> set;
        for (Index block = 0; block < 30; ++block) {
            const Matrix<> changes =
                columns(x, 1000 * block + 1, 1000) - columns(x, 1000 * block, 1000);
            set.push_back(times_adjoint(changes, changes));
        }
        const Matrix<> v = diagonalize("acdc", set);
        assert_below(0.01, singular_values(v).values.back());
        double sum = 0;
        for (const Matrix<> &matrix : set) {
            const Matrix<> m = congruence(v, matrix);
            for (Index i = 0; i < 8; ++i) {
                for (Index j = 0; j < i; ++j) {
                    sum += square(m(i, j)) / (m(i, i) * m(j, j) + 1e-9 * square(max_abs(m)));
                }
            }
        }
        assert_below(std::sqrt(sum / (30 * 28)), 0.15);
    }
}

// Plain least squares would weight the weak directions too little.
void sample_covariances_are_fitted_equivariantly(void **) {
    Random random(7);
    for (const double condition : {3.0, 10.0, 100.0}) {
        const Matrix<> a = conditioned<double>(random, 6, condition);
        Set<double> set;
        for (int k = 0; k < 30; ++k) {
            Vector deviations(6);
            std::generate(deviations.begin(), deviations.end(),
                          [&] { return 0.3 + 1.7 * random.unit(); });
            const Matrix<> x = a * scale_rows(deviations, random.gaussian(6, 500));
            set.push_back(times_adjoint(x, x));
        }
        assert_below(isr(diagonalize("acdc", set) * a), -31);
    }
}

// One source is Gaussian: it has no cumulants, and only the covariance shows its column.
void separates_as_well_as_jade(void **) {
    const auto real = [](Index seed) {
        return mixture({Law::uniform, Law::laplace, Law::gaussian, Law::bimodal}, 4, 5000, seed);
    };
    const auto complex = [](Index seed) { return complex_mixture(4, 2000, seed); };
    const auto compare = [](auto make) {
        const auto [measured, predicted] = average_interference("cumulants | acdc", 20, make);
        assert_below(measured, average_interference("jade", 20, make).measured + 0.5);
        assert_near(predicted, measured, 2);
    };
    compare(real);
    compare(complex);
}

void converges_on_a_recording(void **) {
    const Matrix<> x = foetal_ecg();
    for (const char *pipeline : {"cumulants | acdc", "lagged | acdc", "blocks | acdc"}) {
        const Model model = fit(pipeline, x);
        assert_in_range(bss_model_stage_iterations(model, 2), 2, 200);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(recovers_exact_problems<double>),
        cmocka_unit_test(recovers_exact_problems<Complex>),
        cmocka_unit_test(descends_to_a_minimum<double>),
        cmocka_unit_test(descends_to_a_minimum<Complex>),
        cmocka_unit_test(both_solvers_find_a_rotation<double>),
        cmocka_unit_test(both_solvers_find_a_rotation<Complex>),
        cmocka_unit_test(a_weight_counts_as_copies<double>),
        cmocka_unit_test(a_weight_counts_as_copies<Complex>),
        cmocka_unit_test(sets_with_many_solutions_get_one),
        cmocka_unit_test(a_set_with_no_best_fit_is_no_success),
        cmocka_unit_test(a_common_null_space_gets_a_row),
        cmocka_unit_test(diagonalises_real_covariances),
        cmocka_unit_test(sample_covariances_are_fitted_equivariantly),
        cmocka_unit_test(separates_as_well_as_jade),
        cmocka_unit_test(converges_on_a_recording),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
