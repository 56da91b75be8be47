// Separation by spectra and by changing power, and what is predicted of it.
#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

Mixture<> distinct_spectra(Index seed) {
    return coloured_mixture<double>({0.9, 0.5, -0.3, -0.8}, Law::gaussian, 4000, seed);
}

// The first two differ only in the sign of their frequency.
Mixture<Complex> distinct_complex_spectra(Index seed) {
    const std::vector<Complex> poles{std::polar(0.7, 1.0), std::polar(0.7, -1.0), -0.5};
    return coloured_mixture(poles, Law::gaussian, 2000, seed);
}

// White Gaussian sources, each loud in a quarter of its own.
Mixture<> changing_power(Index seed) {
    Mixture<> m = mixture({Law::gaussian}, 4, 4096, seed);
    m.sources = Matrix<>::from(4, 4096, [&](Index i, Index t) {
        return m.sources(i, t) * (t / 1024 == i ? 3 : 1) / std::sqrt(3.0);
    });
    m.x = m.mixing * m.sources;
    return m;
}

template <class Make> void separates_as_predicted(const char *pipeline, Make make) {
    const auto [measured, predicted] = average_interference(pipeline, 40, make);
    assert_below(measured, -25);
    assert_near(predicted, measured, 1.5);
}

void lags_separate_gaussian_sources(void **) {
    for (const char *pipeline : {"sobi", "sobi(lags=[1, 3, 40])", "lagged | acdc"}) {
        separates_as_predicted(pipeline, distinct_spectra);
        separates_as_predicted(pipeline, distinct_complex_spectra);
    }
}

void blocks_separate_gaussian_sources(void **) {
    for (const char *pipeline : {"blocks | jade", "blocks | acdc", "blocks | acdc(covariance=1)",
                                 "lagged | blocks(count=8) | jade"}) {
        separates_as_predicted(pipeline, changing_power);
    }
}

void white_gaussian_sources_are_not_separable(void **) {
    for (const char *pipeline : {"sobi", "lagged | acdc", "blocks | jade", "blocks | acdc"}) {
        for (const Index n : {2, 8}) {
            const Model model = fit(pipeline, mixture({Law::gaussian}, n, 20'000, 1).x);
            assert_true(model.interference() == Vector(n, 1));
            assert_mentions(bss_model_notes(model), "not separable");
        }
    }
}

void only_equal_spectra_are_not_separable(void **) {
    const Mixture<> m = coloured_mixture<double>({0.8, 0.8, -0.5, 0.2}, Law::gaussian, 20'000, 1);
    const Model model = fit("sobi", m.x);
    const Matrix<> global = model.unmixing() * m.mixing;
    for (Index i = 0; i < 4; ++i) {
        if (std::hypot(global(i, 0), global(i, 1)) > 0.5) {
            assert_near(model.interference()[i], 1, 0);
        } else {
            assert_below(model.interference()[i], 0.01);
        }
    }
}

void sobi_is_short_for_lagged_and_jade(void **) {
    const Matrix<> x = distinct_spectra(1).x;
    assert_true(identical(fit("sobi(lags=[2:4, 9])", x).unmixing(),
                          fit("whiten | lagged(lags=[2, 3, 4, 9]) | jade", x).unmixing()));
}

void innovations_sharpen_audio(void **) {
    const Matrix<> clips = audio_clips();
    const Matrix<> mixing = Random(1).gaussian(8, 8);
    const Matrix<> x = mixing * clips;
    const Model model = fit("innovations | jade", x);
    assert_below(isr(model.unmixing() * mixing), isr(fit("jade", x).unmixing() * mixing) - 8);

    // The model is for the raw samples.
    const Matrix<> y = model.transform(x);
    const Matrix<> products = times_adjoint(y, y);
    for (Index i = 0; i < 8; ++i) {
        assert_near(products(i, i) / y.cols(), 1, 1e-9);
    }
}

void too_few_samples_are_named(void **) {
    const Matrix<> x = columns(distinct_spectra(1).x, 0, 30);
    for (const auto &[pipeline, cause] : {std::pair{"sobi(lags=30)", "lag of 30"},
                                          {"blocks(count=31) | jade", "31 blocks"},
                                          {"innovations(order=26) | jade", "order 26"}}) {
        const Outcome outcome = try_fit(pipeline, view_of(x));
        assert_int_equal(outcome.status, BSS_ERROR_DATA);
        assert_mentions(outcome.message, cause);
    }

    Vector mask(30, 1);
    mask[10] = mask[20] = 0;
    const bss_view samples = view_of(x);
    const bss_view weights = view_of(mask);
    const Context context;
    for (const char *pipeline : {"sobi", "innovations(order=10) | jade"}) {
        const Outcome outcome = attempt(context, [&](bss_model **model) {
            return bss_fit_weighted(context, pipeline, &samples, &weights, model);
        });
        assert_int_equal(outcome.status, BSS_ERROR_DATA);
        assert_mentions(outcome.message, "segment");
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(lags_separate_gaussian_sources),
        cmocka_unit_test(blocks_separate_gaussian_sources),
        cmocka_unit_test(white_gaussian_sources_are_not_separable),
        cmocka_unit_test(only_equal_spectra_are_not_separable),
        cmocka_unit_test(sobi_is_short_for_lagged_and_jade),
        cmocka_unit_test(innovations_sharpen_audio),
        cmocka_unit_test(too_few_samples_are_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
