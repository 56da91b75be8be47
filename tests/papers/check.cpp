// The papers' experiments, with fewer trials, against their published figures and their theory.
#include "papers/experiments.hpp"

using namespace bss;
using namespace bss::papers;
using namespace bss::test;

namespace {

void the_theory_is_that_of_table_1(void **) {
    const std::array<double, 16> jade{0,   -23, -34, -33, -23, 0,   -22, -25,
                                      -28, -22, 0,   -30, -38, -24, -43, 0};
    const std::array<double, 16> oforia{0,   -34, -34, -35, -29, 0,   -22, -30,
                                        -28, -22, 0,   -30, -43, -43, -43, 0};
    for (Index k = 0; k < 16; ++k) {
        if (k % 5 != 0) {
            assert_near(decibels(table1_theory_of_jade().data()[k]), jade[k], 0.6);
            assert_near(decibels(table1_theory_of_oforia().data()[k]), oforia[k], 0.6);
        }
    }
}

void the_papers_weight_is_0_7141_and_follows_equation_11(void **) {
    assert_near(gwfoe::paper_weight(moments_of(Law::uniform), moments_of(Law::rayleigh)), 0.7141,
                5e-5);

    const std::array laws{Law::uniform, Law::laplace, Law::exponential, Law::rayleigh, Law::binary};
    for (const Law first : laws) {
        for (const Law second : laws) {
            const auto s1 = moments_of(first);
            const auto s2 = moments_of(second);
            const double k1 = s1.m4 - 3;
            const double k2 = s2.m4 - 3;
            double expected =
                0.5 + (s1.m4 * s2.m4 * (k1 * k1 - k2 * k2) + k1 * k2 * (s1.m6 - s2.m6)) /
                          (2 * (k1 * k1 * s2.m6 - k2 * k2 * s1.m6));
            if (first == second) {
                expected = 0.5;
            } else if (expected < 0 || expected > 1) {
                expected = gwfoe::angle_variance(1, s1, s2) < gwfoe::angle_variance(0, s1, s2);
            }
            assert_near(gwfoe::paper_weight(s1, s2), expected, 1e-9);
        }
    }
}

void a_fit_finds_the_papers_weight(void **) {
    const auto mixed = mixture({Law::uniform, Law::rayleigh}, 2, 2'000'000, 1);
    const std::string notes = bss_model_notes(fit("jacobi(w=paper)", mixed.x));
    assert_mentions(notes, "w=paper chose");
    assert_near(std::stod(notes.substr(notes.rfind(' '))), 0.7141, 0.01);
}

void angle_errors_follow_equation_10(void **) {
    const Vector weights{0, 1.0 / 3, 3.0 / 7, 0.5, 0.7141, 1};
    const Vector expected{17.9, 8.71, 6.25, 4.58, 1.77, 15.3};
    const Vector measured = angle_errors(weights, 10'000, 1500);
    for (std::size_t k = 0; k < weights.size(); ++k) {
        const double theory =
            gwfoe::angle_variance(weights[k], moments_of(Law::uniform), moments_of(Law::rayleigh));
        assert_near(theory / expected[k], 1, 0.005);
        assert_near(measured[k] / theory, 1, 0.15);
    }
}

struct WeightCase {
    Law first, second;
    double paper, fitted; // T (ISR12 + ISR21) of an independent prototype, at T = 10,000
};

constexpr std::array<WeightCase, 5> weight_cases{{{Law::uniform, Law::rayleigh, 3.10, 1.87},
                                                  {Law::uniform, Law::laplace, 6.94, 7.97},
                                                  {Law::uniform, Law::exponential, 7.05, 7.93},
                                                  {Law::uniform, Law::uniform, 0.93, 0.93},
                                                  {Law::laplace, Law::laplace, 6.52, 6.57}}};

void fitted_weights_do_as_well_as_expected_and_as_one_half(void **) {
    for (const auto &[first, second, paper, fitted] : weight_cases) {
        const Vector large = pair_interference(
            first, second, {"jacobi(w=0.5)", "jacobi", "jacobi(w=paper)"}, 10'000, 700);
        assert_below(large[2], 1.15 * paper);
        assert_below(large[1], 1.15 * fitted);
        assert_below(large[1], 1.01 * large[0]);
        const Vector small =
            pair_interference(first, second, {"jacobi(w=0.5)", "jacobi"}, 1000, 2000);
        assert_below(small[1], 1.01 * small[0]);
    }
}

void aijo_leads_by_5000_samples_and_recovers_from_a_jump(void **) {
    const Matrix<> curves = learning_curves(
        {"aijo(w=1, memory=1000)", "ajo(w=1, memory=1000)", "easi(g=cube, step=0.005, memory=1000)",
         "aijo(w=1, memory=1000, whitener=gradient)"},
        {.samples = 25'000, .jump = 5000, .interval = 1000}, 12);
    constexpr Index at_5000 = 4;
    assert_below(curves(0, at_5000), -27);
    assert_below(curves(0, at_5000), curves(1, at_5000));
    assert_below(curves(0, at_5000), curves(2, at_5000));
    assert_near(curves(0, at_5000), figure2_theory(), 1);
    assert_near(curves(2, at_5000), -17.7, 1);
    assert_near(curves(3, at_5000), -20.3, 1);
    assert_below(-10, curves(0, at_5000 + 1));
    assert_below(curves(0, curves.cols() - 1), -27);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_theory_is_that_of_table_1),
        cmocka_unit_test(the_papers_weight_is_0_7141_and_follows_equation_11),
        cmocka_unit_test(a_fit_finds_the_papers_weight),
        cmocka_unit_test(angle_errors_follow_equation_10),
        cmocka_unit_test(fitted_weights_do_as_well_as_expected_and_as_one_half),
        cmocka_unit_test(aijo_leads_by_5000_samples_and_recovers_from_a_jump),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
