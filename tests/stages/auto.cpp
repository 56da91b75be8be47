// The default pipeline: what it picks, and how it fares from a few samples to real recordings.
#include <numbers>

#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

const std::vector<Law> mixed{Law::uniform, Law::laplace,  Law::exponential, Law::student5,
                             Law::bimodal, Law::rayleigh, Law::sinusoid,    Law::logistic};

template <class S> void check_choice(const Mixture<S> &m, const char *expected) {
    const Model model = fit("", m.x);
    assert_mentions(bss_model_pipeline(model), expected);
    assert_below(worst_isr(model.unmixing<S>() * m.mixing), -18);
    assert_true(identical(fit(bss_model_pipeline(model), m.x, Context(1)).template unmixing<S>(),
                          model.unmixing<S>()));
}

void its_choice_is_shown_and_can_be_repeated(void **) {
    check_choice(mixture(mixed, 3, 1000, 1), "jade | score");
    check_choice(mixture(mixed, 3, 300'000, 1), "fastica(tol=rough) | score");
    check_choice(mixture(mixed, 24, 30'000, 1), "fastica(tol=rough) | score");
    check_choice(complex_mixture(3, 2000, 1), "jade");
    check_choice(complex_mixture(16, 20'000, 1), "fastica");
}

void without_room_for_a_copy_it_reads_the_samples_least(void **) {
    const Mixture<> m = mixture(mixed, 3, 300'000, 1);
    const Context context;
    context.require(bss_context_set_memory(context, 2'000'000));
    const Model model = fit("auto", m.x, context);
    assert_mentions(bss_model_pipeline(model), "jade | score");
    assert_below(worst_isr(model.unmixing() * m.mixing), -45);
}

void its_options_are_passed_on(void **) {
    const Matrix<> x = mixture(mixed, 12, 9000, 2).x;
    assert_mentions(bss_model_pipeline(fit("auto(tol=0.25, max_iter=90)", x)),
                    "fastica(tol=rough, max_iter=90) | score(tol=0.25, max_iter=90)");
    const Outcome once = try_fit("auto(max_iter=1)", view_of(x));
    assert_int_equal(once.status, BSS_NOT_CONVERGED);
    assert_int_equal(bss_model_stage_iterations(once.model, 2), 1);
    assert_true(all_finite(once.model.unmixing().reals()));
}

void a_handful_of_samples_gives_a_usable_model(void **) {
    const Context context;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        const Index n = 1 + seed % 8;
        const Matrix<> x = mixture(mixed, n, n + 2 + seed % 29, seed).x;
        const Model model = fit("auto", x, context);
        assert_below(max_abs(model.unmixing() * model.mixing() - Matrix<>::identity(n)), 1e-6);
    }
}

void it_is_well_ahead_of_fixed_contrasts(void **) {
    for (const auto &[laws, samples] :
         {std::pair{mixed, 10'000}, {mixed, 1000}, {{Law::uniform}, 10'000}}) {
        const auto make = [&laws = laws, samples = samples](Index trial) {
            return mixture(laws, 8, samples, trial);
        };
        assert_below(average_interference("auto", 12, make).measured,
                     average_interference("picard(tol=1e-5)", 12, make).measured - 4);
    }
}

void its_prediction_is_within_two_decibels(void **) {
    for (const std::vector<Law> &laws : {mixed, {Law::uniform}, {Law::laplace}, {Law::logistic}}) {
        const Averages result = average_interference(
            "auto", 12, [&](Index trial) { return mixture(laws, 8, 10'000, trial); });
        assert_near(result.predicted, result.measured, 2);
    }
}

void no_source_is_left_mixed(void **) {
    const Context context;
    for (std::uint64_t seed = 0; seed < 48; ++seed) {
        // One kind of source in turn, then pairs of kinds.
        const std::vector<Law> laws{mixed[seed % 8], mixed[(seed + seed / 8) % 8]};
        const Index n = 2 + seed * 7 % 23;
        const Mixture<> m = mixture(laws, n, std::max<Index>(4000, 600 * n), seed);
        assert_below(worst_isr(fit("auto", m.x, context).unmixing() * m.mixing), -13);
    }
}

// The textbook iteration wanders for hundreds of steps on these.
void many_flat_sources_are_found_in_a_short_record(void **) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
        const Mixture<> m = mixture({Law::uniform}, 64, 3000, seed);
        assert_below(worst_isr(fit("auto", m.x).unmixing() * m.mixing), -18);
    }
}

// These take it about a hundred steps, with little to show for the first fifty.
void many_weak_sources_are_found_in_a_short_record(void **) {
    const Averages result = average_interference(
        "auto", 4, [](Index trial) { return mixture({Law::logistic}, 64, 5500, trial); });
    assert_below(result.measured, -8);
}

// FastICA's contrast is highest half-way between these, where the likelihood has a peak too.
void counts_are_separated(void **) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        const Mixture<> m = mixture({Law::counts}, 6 + 2 * seed, 15'000, seed);
        assert_below(worst_isr(fit("auto", m.x).unmixing() * m.mixing), -45);
    }
}

// Their mixtures are more skewed than they are.
void a_tone_and_its_octave_stay_apart(void **) {
    Mixture<> m = mixture({Law::gaussian}, 2, 10'000, 1);
    for (Index t = 0; t < m.sources.cols(); ++t) {
        for (Index i = 0; i < 2; ++i) {
            m.sources(i, t) =
                0.2 * m.sources(i, t) + std::cos(0.0731 * static_cast<double>((i + 1) * t));
        }
    }
    assert_below(worst_isr(fit("auto", m.mixing * m.sources).unmixing() * m.mixing), -25);
}

// Subsamples take every k-th stretch of 64 samples, so some of them see one phase of these.
void periodic_sources_do_not_fool_the_subsamples(void **) {
    for (const Index period : {192, 320, 448, 960}) {
        Mixture<> m = mixture({Law::laplace, Law::uniform}, 5, 131'072, period);
        for (Index t = 0; t < m.sources.cols(); ++t) {
            m.sources(0, t) = t % period < period / 2 ? 1 : -1;
        }
        assert_below(worst_isr(fit("auto", m.mixing * m.sources).unmixing() * m.mixing), -40);
    }
}

void only_gaussian_components_are_called_inseparable(void **) {
    const Mixture<> m = mixture({Law::gaussian, Law::laplace, Law::uniform}, 9, 20'000, 5);
    const Model model = fit("auto", m.x);
    const Vector kurtosis = model.kurtosis();
    const Vector interference = model.interference();
    assert_int_equal(std::ranges::count(interference, 1.0), 3);
    for (Index i = 0; i < 9; ++i) {
        assert_true(std::abs(kurtosis[i]) < 0.5 ? interference[i] == 1 : interference[i] < 1e-3);
    }
}

// The outputs' entropies from spacings, less log |det unmixing|: mutual information plus a
// constant.
double dependence(const Model &model, const Matrix<> &x) {
    Matrix<> y = model.transform(x);
    const auto gap = static_cast<Index>(std::sqrt(y.cols()));
    double sum = 0;
    for (Index i = 0; i < y.rows(); ++i) {
        std::sort(y.row(i), y.row(i + 1));
        for (Index t = gap; t < y.cols(); ++t) {
            sum += std::log(y(i, t) - y(i, t - gap));
        }
    }
    return sum / (y.cols() - gap) - log_abs_det(model.unmixing());
}

void it_leaves_least_dependence_in_eeg(void **) {
    const Matrix<> x = eeglab_data();
    const double ours = dependence(fit("auto", x), x);
    for (const char *pipeline : {"fastica", "picard(variant=extended, tol=1e-3)"}) {
        assert_below(ours, dependence(fit(pipeline, x), x));
    }
}

void innovations_gain_ten_decibels_on_audio(void **) {
    const Matrix<> clips = audio_clips();
    const Matrix<> mixing = Random(1).gaussian(8, 8);
    const Matrix<> x = mixing * clips;
    assert_below(isr(fit("innovations | auto", x).unmixing() * mixing),
                 isr(fit("fastica", x).unmixing() * mixing) - 10);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(its_choice_is_shown_and_can_be_repeated),
        cmocka_unit_test(without_room_for_a_copy_it_reads_the_samples_least),
        cmocka_unit_test(its_options_are_passed_on),
        cmocka_unit_test(a_handful_of_samples_gives_a_usable_model),
        cmocka_unit_test(it_is_well_ahead_of_fixed_contrasts),
        cmocka_unit_test(its_prediction_is_within_two_decibels),
        cmocka_unit_test(no_source_is_left_mixed),
        cmocka_unit_test(many_flat_sources_are_found_in_a_short_record),
        cmocka_unit_test(many_weak_sources_are_found_in_a_short_record),
        cmocka_unit_test(counts_are_separated),
        cmocka_unit_test(a_tone_and_its_octave_stay_apart),
        cmocka_unit_test(periodic_sources_do_not_fool_the_subsamples),
        cmocka_unit_test(only_gaussian_components_are_called_inseparable),
        cmocka_unit_test(it_leaves_least_dependence_in_eeg),
        cmocka_unit_test(innovations_gain_ten_decibels_on_audio),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
