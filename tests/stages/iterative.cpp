// fastica and picard, against their textbook formulas in double precision.
#include <numbers>

#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

const std::vector<Law> mixed{Law::uniform, Law::laplace, Law::exponential, Law::bimodal};

using Function = double (*)(double);

struct Nonlinearity {
    const char *name;
    Function value;
    Function slope;
};
constexpr std::array<Nonlinearity, 3> nonlinearities{{
    {"logcosh", [](double y) { return std::tanh(y); },
     [](double y) { return 1 - square(std::tanh(y)); }},
    {"exp", [](double y) { return y * std::exp(-y * y / 2); },
     [](double y) { return (1 - y * y) * std::exp(-y * y / 2); }},
    {"cube", [](double y) { return y * y * y; }, [](double y) { return 3 * y * y; }},
}};

// E[f(y) y^T]
template <class F> Matrix<> products(const Matrix<> &y, F f) {
    const auto values =
        Matrix<>::from(y.rows(), y.cols(), [&](Index i, Index t) { return f(i, y(i, t)); });
    return 1.0 / y.cols() * times_adjoint(values, y);
}

template <class F> double row_mean(const Matrix<> &y, Index i, F f) {
    double sum = 0;
    for (Index t = 0; t < y.cols(); ++t) {
        sum += f(y(i, t));
    }
    return sum / y.cols();
}

void fastica_takes_the_textbook_steps(void **) {
    const Matrix<> x = mixture(mixed, 5, 3001, 1).x;
    const Model white = fit("whiten", x);
    const bss_view view = view_of(x);
    const Context context;
    for (const Nonlinearity &g : nonlinearities) {
        Matrix<> unmixing = white.unmixing();
        Matrix<> y = white.transform(x);
        for (Index steps = 1; steps <= 3; ++steps) {
            Matrix<> update = products(y, [&](Index, double value) { return g.value(value); });
            for (Index i = 0; i < y.rows(); ++i) {
                update(i, i) -= row_mean(y, i, g.slope);
            }
            const Matrix<> rotation = inverse_sqrt(times_adjoint(update, update)) * update;
            y = rotation * y;
            unmixing = rotation * unmixing;

            const std::string pipeline = text("fastica(fun=", g.name, ", max_iter=", steps, ")");
            const Outcome outcome = attempt(context, [&](bss_model **model) {
                return bss_fit_segments(context, pipeline.c_str(), &view, nullptr, 1, nullptr,
                                        white, model);
            });
            assert_int_equal(outcome.status, BSS_NOT_CONVERGED);
            assert_below(row_distance(outcome.model.unmixing(), unmixing), 2e-3);
        }
    }
}

void every_route_reaches_the_same_rotation(void **) {
    const Matrix<> x = mixture(mixed, 7, 30'011, 2).x;
    const Matrix<> textbook = fit("fastica(start=given, tol=1e-12)", x).unmixing();
    for (const char *pipeline : {"fastica(tol=1e-12)", "picard", "picard(memory=0)",
                                 "jade | picard", "jade | fastica(tol=1e-12)"}) {
        assert_below(row_distance(fit(pipeline, x).unmixing(), textbook), 2e-5);
    }
    assert_below(row_distance(fit("fastica", x).unmixing(), textbook), 2e-3);
}

// The largest entry of E[score(y) y^T] - I, once each output has the scale that its score asks for.
template <class Score> double likelihood_gradient(Matrix<> y, Score score) {
    for (Index i = 0; i < y.rows(); ++i) {
        double low = 0.1;
        double high = 10;
        while (high - low > 1e-10) {
            const double scale = (low + high) / 2;
            const auto moment = [&](double value) {
                return score(i, scale * value) * scale * value;
            };
            (row_mean(y, i, moment) > 1 ? high : low) = scale;
        }
        std::for_each(y.row(i), y.row(i + 1), [low](double &value) { value *= low; });
    }
    return max_abs(products(y, score) - Matrix<>::identity(y.rows()));
}

void picard_solves_the_likelihood_equations(void **) {
    const Mixture<> spiky = mixture({Law::laplace, Law::student5}, 4, 3001, 3);
    const Model plain = fit("picard(variant=plain, tol=1e-10)", spiky.x);
    assert_below(
        likelihood_gradient(plain.transform(spiky.x), [](Index, double y) { return std::tanh(y); }),
        1e-8);
    assert_below(worst_isr(plain.unmixing() * spiky.mixing), -18);

    const Mixture<> both = mixture(mixed, 4, 3001, 3);
    const Model extended = fit("picard(variant=extended, tol=1e-10)", both.x);
    const Vector kurtosis = extended.kurtosis();
    const auto score = [&](Index i, double y) {
        return y + (kurtosis[i] > 0 ? 1 : -1) * std::tanh(y);
    };
    assert_below(likelihood_gradient(extended.transform(both.x), score), 1e-8);
    assert_below(worst_isr(extended.unmixing() * both.mixing), -18);
}

// With every pairing of two sets of values, the gradient at 45 degrees is exactly zero.
void exact_saddles_are_left(void **) {
    constexpr Index levels = 40;
    const auto sources = Matrix<>::from(2, levels * levels, [](Index i, Index t) {
        return static_cast<double>(i == 0 ? t % levels : t / levels);
    });
    const auto mixing =
        Matrix<>::from(2, 2, [](Index i, Index j) { return i * j == 1 ? -1.0 : 1.0; });
    const Matrix<> x = mixing * sources;
    const bss_view view = view_of(x);
    const Context context;
    const Matrix<> identity = Matrix<>::identity(2);
    const bss_view unmixing = view_of(identity);
    const Model start = attempt(context, [&](bss_model **model) {
                            return bss_model_create(context, nullptr, &unmixing, nullptr, model);
                        }).model;
    for (const char *pipeline :
         {"fastica", "fastica(fun=cube)", "picard", "picard(variant=extended)", "auto"}) {
        const Outcome outcome = attempt(context, [&](bss_model **model) {
            return bss_fit_segments(context, pipeline, &view, nullptr, 1, nullptr, start, model);
        });
        assert_int_equal(outcome.status, BSS_OK);
        assert_below(worst_isr(outcome.model.unmixing() * mixing), -50);
    }
}

// The textbook iteration ends in a cycle of two reflections on this recording.
void fastica_leaves_a_cycle(void **) {
    const Matrix<> x = physionet_eeg("S002R01");
    const Matrix<> y = fit("fastica(max_iter=400)", x).transform(x);
    Matrix<> update = products(y, [](Index, double value) { return std::tanh(value); });
    Vector signs(y.rows());
    for (Index i = 0; i < y.rows(); ++i) {
        update(i, i) -= row_mean(y, i, nonlinearities[0].slope);
        signs[i] = std::copysign(1, update(i, i));
    }
    update = scale_rows(signs, update);
    const Matrix<> step = inverse_sqrt(times_adjoint(update, update)) * update;
    assert_below(max_abs(step - Matrix<>::identity(y.rows())), 0.02);
}

void whole_weights_repeat_samples(void **) {
    const Matrix<> x = mixture(mixed, 4, 1500, 4).x;
    Vector weights(x.cols(), 1);
    std::fill_n(weights.begin(), 500, 3);
    const auto repeated =
        Matrix<>::from(4, 2500, [&](Index i, Index t) { return x(i, t < 1500 ? t : t % 500); });
    for (const char *pipeline : {"fastica(tol=1e-12)", "picard", "picard(variant=extended)"}) {
        assert_below(row_distance(fit_weighted(pipeline, view_of(x), weights).unmixing(),
                                  fit(pipeline, repeated).unmixing()),
                     2e-5);
    }
}

// Two real sources in quadrature have a constant modulus too, which misleads circular FastICA.
Mixture<Complex> real_signals(Law law, Index n, Index samples, std::uint64_t seed) {
    Random random(seed);
    const Matrix<> real = random.sources({law}, n, samples);
    const auto sources =
        Matrix<Complex>::from(n, samples, [&](Index i, Index t) { return real(i, t); });
    const Matrix<Complex> mixing = random.gaussian<Complex>(n, n);
    return {sources, mixing, mixing * sources};
}

void complex_sources_need_not_be_circular(void **) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
        for (const Mixture<Complex> &m :
             {complex_mixture(6, 20'000, seed), real_signals(Law::binary, 4, 20'000, seed),
              real_signals(Law::uniform, 4, 20'000, seed)}) {
            for (const Nonlinearity &g : nonlinearities) {
                const Model model = fit(text("fastica(fun=", g.name, ")"), m.x);
                assert_below(worst_isr(model.unmixing<Complex>() * m.mixing), -30);
            }
        }
        const Mixture<Complex> spiky = real_signals(Law::laplace, 4, 20'000, seed);
        assert_below(worst_isr(fit("fastica", spiky.x).unmixing<Complex>() * spiky.mixing), -27);
    }
}

void predictions_are_within_two_decibels(void **) {
    for (const char *pipeline :
         {"fastica", "fastica(fun=cube)", "picard", "picard(variant=extended)"}) {
        const Averages real = average_interference(pipeline, 20, [](Index trial) {
            return mixture({Law::uniform, Law::laplace, Law::bimodal}, 6, 4000, trial);
        });
        assert_near(real.predicted, real.measured, 2);
    }
    const Averages complex = average_interference(
        "fastica", 20, [](Index trial) { return complex_mixture(6, 4000, trial); });
    assert_near(complex.predicted, complex.measured, 2);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(fastica_takes_the_textbook_steps),
        cmocka_unit_test(every_route_reaches_the_same_rotation),
        cmocka_unit_test(picard_solves_the_likelihood_equations),
        cmocka_unit_test(exact_saddles_are_left),
        cmocka_unit_test(fastica_leaves_a_cycle),
        cmocka_unit_test(whole_weights_repeat_samples),
        cmocka_unit_test(complex_sources_need_not_be_circular),
        cmocka_unit_test(predictions_are_within_two_decibels),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
