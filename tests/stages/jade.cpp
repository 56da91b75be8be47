#include "support/support.hpp"

using namespace bss;
using namespace bss::test;

namespace {

void matches_r(const Matrix<> &x, const std::string &reference, double criterion) {
    for (const char *pipeline : {"jade", "jade(solver=jacobi)", "jade(solver=lbfgs)"}) {
        const Model model = fit(pipeline, x);
        assert_below(row_distance(model.unmixing(), read_table(reference)), 1e-4);
        assert_near(model.criterion(), criterion, 1e-5);
    }
}

void matches_r_on_the_foetal_ecg(void **) {
    const std::string reference = data_path("reference/jade_unmixing_foetal_ecg.txt");
    matches_r(foetal_ecg(), reference, 1871.252191);
}

void matches_r_on_32_channels_of_eeg(void **) {
    const std::string reference = data_path("reference/jade_unmixing_eeglab.txt");
    matches_r(eeglab_data(), reference, 4555.784743);
}

void reaches_the_jacobi_criterion_on_64_channels(void **) {
    const Matrix<> x = physionet_eeg("S001R03");
    assert_near(fit("jade", x).criterion(), 7552.51, 7.55);
}

// The sum of |cum(y_i, y_i*, y_k, y_l*)|^2, straight from the definition.
template <class S> double naive_criterion(const Matrix<S> &y) {
    const auto mean = [&](auto term) {
        S sum = 0;
        for (Index t = 0; t < y.cols(); ++t) {
            sum += term(t);
        }
        return sum / static_cast<double>(y.cols());
    };
    double total = 0;
    for (Index i = 0; i < y.rows(); ++i) {
        for (Index k = 0; k < y.rows(); ++k) {
            for (Index l = 0; l < y.rows(); ++l) {
                const S fourth =
                    mean([&](Index t) { return power(y(i, t)) * y(k, t) * conjugate(y(l, t)); });
                const S pseudo = mean([&](Index t) { return y(i, t) * y(k, t); }) *
                                 mean([&](Index t) { return conjugate(y(i, t) * y(l, t)); });
                total += power(fourth - pseudo - 1.0 * (k == l) - 1.0 * (i == k && i == l));
            }
        }
    }
    return total;
}

template <class S> void solvers_agree(const Mixture<S> &mixed) {
    const Model jacobi = fit("jade(solver=jacobi)", mixed.x);
    const Model lbfgs = fit("jade(solver=lbfgs)", mixed.x);
    assert_below(row_distance(jacobi.unmixing<S>(), lbfgs.unmixing<S>()), 1e-5);
    assert_below(worst_isr(jacobi.unmixing<S>() * mixed.mixing), -15);
    assert_near(jacobi.criterion(), naive_criterion(jacobi.transform(mixed.x)), 1e-7);
    assert_near(lbfgs.criterion(), jacobi.criterion(), 1e-7);
}

void solvers_agree_on_real_sources(void **) {
    for (const Index n : {1, 2, 3, 7, 13}) {
        solvers_agree(mixture({Law::uniform, Law::bimodal, Law::laplace}, n, 9001, n));
    }
}

void solvers_agree_on_complex_sources(void **) {
    for (const Index n : {1, 2, 5, 9}) {
        solvers_agree(complex_mixture(n, 3001, n));
    }
}

void leaves_an_exact_saddle(void **) {
    // Every combination of two binary sources, at 45 degrees: the gradient is exactly zero.
    const auto x = Matrix<>::from(2, 400, [](Index i, Index t) {
        return (t % 2 == 0 ? 1.0 : -1.0) + (i == 0 ? 1 : -1) * (t / 2 % 2 == 0 ? 1.0 : -1.0);
    });
    const auto mixing = Matrix<>::from(2, 2, [](Index i, Index j) { return i * j == 1 ? -1 : 1; });
    for (const char *pipeline : {"jade(solver=jacobi)", "jade(solver=lbfgs)"}) {
        assert_below(worst_isr(fit(pipeline, x).unmixing() * mixing), -100);
    }
}

template <class Draw> void predicts_its_interference(Draw draw) {
    double predicted = 0;
    double measured = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const auto mixed = draw(seed);
        const Model model = fit("jade", mixed.x);
        using S = std::remove_cvref_t<decltype(mixed.x(0, 0))>;
        measured += std::pow(10, isr(model.unmixing<S>() * mixed.mixing) / 10);
        for (const double interference : model.interference()) {
            predicted += interference / static_cast<double>(model.components());
        }
    }
    assert_near(decibels(predicted), decibels(measured), 1.5);
}

void predictions_match_measurements(void **) {
    predicts_its_interference([](std::uint64_t seed) {
        return mixture({Law::uniform, Law::laplace}, 4, 10'000, seed);
    });
    predicts_its_interference([](std::uint64_t seed) { return complex_mixture(4, 5000, seed); });
}

// One sample, like an electrode's pop, holds all of a source's variance and a kurtosis of T.
void a_huge_spike_does_not_hide_the_other_sources(void **) {
    Random random(9);
    Matrix<> sources = random.sources({Law::uniform}, 12, 60'000);
    std::fill(sources.row(0), sources.row(1), 0.0);
    sources(0, 777) = std::sqrt(60'000.0);
    const Matrix<> mixing = random.gaussian(12, 12);
    for (const char *pipeline : {"jade(solver=jacobi)", "jade(solver=lbfgs)", "acdc"}) {
        assert_below(worst_isr(fit(pipeline, mixing * sources).unmixing() * mixing), -33);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_huge_spike_does_not_hide_the_other_sources),
        cmocka_unit_test(matches_r_on_the_foetal_ecg),
        cmocka_unit_test(matches_r_on_32_channels_of_eeg),
        cmocka_unit_test(reaches_the_jacobi_criterion_on_64_channels),
        cmocka_unit_test(solvers_agree_on_real_sources),
        cmocka_unit_test(solvers_agree_on_complex_sources),
        cmocka_unit_test(leaves_an_exact_saddle),
        cmocka_unit_test(predictions_match_measurements),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
