// score, against the Cramer-Rao bound and the separators that it follows.
#include <numbers>

#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

auto mixtures_of(const std::vector<Law> &laws, Index n, Index samples) {
    return [=](Index trial) { return mixture(laws, n, samples, trial); };
}

template <class Draw>
Mixture<> drawn_mixture(Index n, Index samples, std::uint64_t seed, Draw draw) {
    Random random(seed);
    Matrix<> sources = Matrix<>::from(n, samples, [&](Index, Index) { return draw(random); });
    const Matrix<> powers = times_adjoint(sources, sources);
    sources = Matrix<>::from(n, samples, [&](Index i, Index t) {
        return sources(i, t) * std::sqrt(samples / powers(i, i));
    });
    const Matrix<> mixing = random.gaussian(n, n);
    return {sources, mixing, mixing * sources};
}

// For like sources of Fisher information a, each pair's interference is at least a / (a^2 - 1) / T.
void it_nears_the_cramer_rao_bound(void **) {
    for (const auto &[law, a] : {std::pair{Law::laplace, 2.0},
                                 {Law::logistic, square(std::numbers::pi) / 9},
                                 {Law::student5, 1.25}}) {
        const double bound = decibels(5 * a / (a * a - 1) / 8000);
        assert_near(average_interference("jade | score", 16, mixtures_of({law}, 6, 8000)).measured,
                    bound, 1);
    }
}

void it_gains_on_any_separator_and_predicts_by_how_much(void **) {
    const std::vector<Law> laws{Law::uniform, Law::laplace, Law::exponential, Law::bimodal,
                                Law::sinusoid};
    const double fastica = average_interference("fastica", 6, mixtures_of(laws, 5, 5000)).measured;
    for (const char *pipeline :
         {"jade | score", "fastica | score", "acdc | score", "jade | oforia | score"}) {
        const Averages result = average_interference(pipeline, 12, mixtures_of(laws, 5, 5000));
        assert_below(result.measured, fastica - 4);
        assert_near(result.predicted, result.measured, 2);
    }
}

void heavy_tails_and_atoms_do_not_derail_it(void **) {
    const auto cauchy = [](Random &random) { return std::tan(std::numbers::pi * random.unit()); };
    const auto sparse = [](Random &random) {
        return random.unit() < 0.1 ? random.draw(Law::gaussian) : 0;
    };
    const auto binary = [](Random &random) { return random.draw(Law::binary); };
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        for (const Mixture<> &m :
             {drawn_mixture(6, 5000, seed, cauchy), drawn_mixture(6, 1000, seed, sparse),
              drawn_mixture(6, 1000, seed, binary)}) {
            assert_below(worst_isr(fit("fastica(tol=rough) | score", m.x).unmixing() * m.mixing),
                         -38);
        }
    }
}

// It starts at the sum and the difference of two like sources, where the gradient vanishes.
void check_start_half_way(Law law) {
    const Matrix<> values = Random(1).sources({law}, 2, 3000);
    const auto sources = Matrix<>::from(
        2, 6000, [&](Index i, Index t) { return values(t < 3000 ? i : 1 - i, t % 3000); });
    const auto mixing =
        Matrix<>::from(2, 2, [](Index i, Index j) { return i * j == 1 ? -1.0 : 1.0; });
    const Matrix<> x = mixing * sources;
    const Matrix<> identity = Matrix<>::identity(2);
    const bss_view samples = view_of(x);
    const bss_view unmixing = view_of(identity);
    const Context context;
    const Model start = attempt(context, [&](bss_model **model) {
                            return bss_model_create(context, nullptr, &unmixing, nullptr, model);
                        }).model;
    const Outcome outcome = attempt(context, [&](bss_model **model) {
        return bss_fit_segments(context, "score", &samples, nullptr, 1, nullptr, start, model);
    });
    assert_int_equal(outcome.status, BSS_OK);
    assert_below(worst_isr(outcome.model.unmixing() * mixing), -25);
}

void it_leaves_a_saddle_between_skewed_sources(void **) { check_start_half_way(Law::rayleigh); }

void it_leaves_a_false_peak_between_discrete_sources(void **) { check_start_half_way(Law::binary); }

void it_does_no_harm_after_time_lags(void **) {
    for (const Law law : {Law::gaussian, Law::laplace}) {
        for (const Vector &poles : {Vector{0.9, 0.5, 0, -0.7}, {0.995, 0.95, -0.99, 0.8}}) {
            const auto make = [&](Index trial) {
                return coloured_mixture(poles, law, 10'000, trial);
            };
            assert_below(average_interference("sobi | score", 10, make).measured,
                         average_interference("sobi", 10, make).measured + 0.5);
        }
    }
}

void it_separates_what_time_lags_could_not(void **) {
    const auto make = [](Index trial) {
        return coloured_mixture(Vector{0.9, 0.1, 0.1, -0.8}, Law::uniform, 10'000, trial);
    };
    assert_below(-15, average_interference("sobi", 6, make).measured);
    assert_below(average_interference("sobi | score", 6, make).measured, -28);
}

void weights_shape_the_likelihood(void **) {
    // The second half is another mixture, which a small weight must all but hide.
    const Mixture<> wanted = mixture({Law::laplace, Law::uniform}, 4, 5000, 1);
    const Matrix<> other = wanted.mixing * mixture({Law::binary}, 4, 5000, 2).x;
    const auto x = Matrix<>::from(4, 10'000, [&](Index i, Index t) {
        return t < 5000 ? wanted.x(i, t) : other(i, t - 5000);
    });
    Vector weights(10'000, 1e-6);
    std::fill_n(weights.begin(), 5000, 1);
    const double alone = isr(fit("jade | score", wanted.x).unmixing() * wanted.mixing);
    assert_near(isr(fit_weighted("jade | score", view_of(x), weights).unmixing() * wanted.mixing),
                alone, 1.5);
}

// As in a recording that was padded with zeros, or has pauses.
void shared_silence_costs_nothing(void **) {
    for (const Index silent : {1000, 15'000}) {
        for (const double level : {0.0, 0.01}) {
            const Mixture<> m = mixture({Law::laplace}, 8, 20'000, 3);
            const auto padded = Matrix<>::from(8, silent + 20'000, [&](Index i, Index t) {
                return t < silent ? level * m.x(i, t) : m.x(i, t - silent);
            });
            assert_below(isr(fit("auto", padded).unmixing() * m.mixing),
                         isr(fit("auto", m.x).unmixing() * m.mixing) + 1);
        }
    }
}

// With this much of it, two flat sources have the fourth moments of a mixed pair.
void long_silence_does_not_mix_flat_sources(void **) {
    for (std::uint64_t seed = 0; seed < 9; ++seed) {
        const Mixture<> m = mixture({seed < 6 ? Law::uniform : Law::bimodal}, 6, 10'000, seed);
        const auto padded =
            Matrix<>::from(6, 28'000, [&](Index i, Index t) { return t < 10'000 ? m.x(i, t) : 0; });
        assert_below(worst_isr(fit("auto", padded).unmixing() * m.mixing), -30);
    }
}

// A learned density must not lock on to a value that is filled in or held.
void dropouts_and_held_samples_do_not_derail_it(void **) {
    const Mixture<> m = mixture({Law::laplace}, 8, 20'000, 4);
    const Matrix<> offset = m.mixing * Matrix<>::from(8, 1, [](Index, Index) { return 1; });
    for (const Matrix<> &x :
         {Matrix<>::from(8, 20'000,
                         [&](Index i, Index t) { return t < 1000 ? 0 : m.x(i, t) + offset(i, 0); }),
          Matrix<>::from(8, 20'000,
                         [&](Index i, Index t) { return m.x(i, t / 1000 == 5 ? 5000 : t); }),
          Matrix<>::from(8, 20'000, [&](Index i, Index t) { return m.x(i, t / 20); })}) {
        assert_below(isr(fit("auto", x).unmixing() * m.mixing),
                     isr(fit("fastica", x).unmixing() * m.mixing));
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(dropouts_and_held_samples_do_not_derail_it),
        cmocka_unit_test(shared_silence_costs_nothing),
        cmocka_unit_test(long_silence_does_not_mix_flat_sources),
        cmocka_unit_test(it_nears_the_cramer_rao_bound),
        cmocka_unit_test(it_gains_on_any_separator_and_predicts_by_how_much),
        cmocka_unit_test(heavy_tails_and_atoms_do_not_derail_it),
        cmocka_unit_test(it_leaves_a_saddle_between_skewed_sources),
        cmocka_unit_test(it_leaves_a_false_peak_between_discrete_sources),
        cmocka_unit_test(it_does_no_harm_after_time_lags),
        cmocka_unit_test(it_separates_what_time_lags_could_not),
        cmocka_unit_test(weights_shape_the_likelihood),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
