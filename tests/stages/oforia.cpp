#include <array>

#include "support/coloured.hpp"

using namespace bss;
using namespace bss::test;

namespace {

const std::vector<Law> paper_sources{Law::uniform, Law::laplace, Law::gaussian, Law::bimodal};
constexpr std::array both_solvers{"jade | oforia", "jade | oforia(solver=acdc)"};

// As printed, in dB. Row i, column j: the power of source j in the output for source i.
using Table = std::array<std::array<double, 4>, 4>;
constexpr Table jade_table{
    {{0, -23, -32, -32}, {-25, 0, -23, -26}, {-28, -22, 0, -30}, {-38, -25, -40, 0}}};
constexpr Table oforia_table{
    {{0, -33, -33, -35}, {-30, 0, -23, -31}, {-28, -22, 0, -30}, {-43, -43, -43, 0}}};

void reproduces_table_1(void **) {
    constexpr Index trials = 1000;
    const Context context(1);
    const std::array pipelines{"jade", both_solvers[0], both_solvers[1]};
    std::vector<Matrix<>> totals(pipelines.size(), Matrix<>(4, 4));
    for (Index trial = 0; trial < trials; ++trial) {
        const Mixture<> m = mixture(paper_sources, 4, 1000, trial);
        for (std::size_t k = 0; k < pipelines.size(); ++k) {
            totals[k] += interference_matrix(fit(pipelines[k], m.x, context).unmixing() * m.mixing);
        }
    }
    for (std::size_t k = 0; k < pipelines.size(); ++k) {
        const Table &printed = k == 0 ? jade_table : oforia_table;
        for (Index i = 0; i < 4; ++i) {
            for (Index j = 0; j < 4; ++j) {
                if (i != j) {
                    assert_near(decibels(totals[k](i, j) / trials), printed[i][j], 1.5);
                }
            }
        }
    }
}

// Generalised least squares on equation (2), with the covariance matrix as the paper gives it.
void solves_the_weighted_system(void **) {
    constexpr Index n = 5;
    constexpr Index samples = 7001;
    const Mixture<> m = mixture({Law::uniform, Law::exponential, Law::bimodal}, n, samples, 1);
    Random random(2);
    Vector weights(samples);
    double total = 0;
    for (double &weight : weights) {
        total += weight = std::max(0.0, random.unit() - 0.05);
    }
    const Model start = fit_weighted("jade", view_of(m.x), weights);
    const Matrix<> y = start.transform(m.x);
    const auto moment = [&](Index i, int exponent, Index j) {
        double sum = 0;
        for (Index t = 0; t < samples; ++t) {
            sum += weights[t] * std::pow(y(i, t), exponent) * y(j, t);
        }
        return sum / total;
    };
    auto residual_mixing = Matrix<>::identity(n);
    for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < i; ++j) {
            const auto spread = [&](Index s) {
                return moment(s, 5, s) - square(moment(s, 3, s)) - square(moment(s, 2, s));
            };
            const double a = moment(i, 3, i) - 3;
            const double b = moment(j, 3, j) - 3;
            const double r = moment(i, 1, j);
            const Vector model{0, a, b, 0, 1, 1};
            const Vector covariance{
                spread(i) + a * a, a * b, a, a * b, spread(j) + b * b, b, a, b, 1};
            const Vector observed{moment(i, 3, j) - 3 * r, moment(j, 3, i) - 3 * r, r};
            const Matrix<> h(3, 2, model.data());
            const Matrix<> weighted = adjoint(h) * inverse(Matrix<>(3, 3, covariance.data()));
            const Matrix<> leaks = solve(weighted * h, weighted * Matrix<>(3, 1, observed.data()));
            residual_mixing(i, j) = leaks(0, 0);
            residual_mixing(j, i) = leaks(1, 0);
        }
    }
    const Matrix<> expected = solve(residual_mixing, start.unmixing());
    const auto distance = [&](const char *pipeline) {
        return worst_isr(fit_weighted(pipeline, view_of(m.x), weights).unmixing() *
                         inverse(expected));
    };
    assert_below(-45, distance("jade"));
    assert_below(distance(both_solvers[0]), -160);
    assert_below(distance(both_solvers[1]), -50);
}

Index readings_of(const char *pipeline, const Matrix<> &x) {
    struct Source {
        bss_view samples;
        Index readings = 0;
        bool ended = false;
    } source{view_of(x)};
    const auto read = [](void *user, bss_block *block) {
        Source &self = *static_cast<Source *>(user);
        if (!self.ended) {
            block->samples = self.samples;
        }
        self.ended = true;
        return 0;
    };
    const auto rewind = [](void *user) {
        Source &self = *static_cast<Source *>(user);
        self.ended = false;
        ++self.readings;
        return 0;
    };
    const Context context;
    const Outcome outcome = attempt(context, [&](bss_model **model) {
        return bss_fit_source(context, pipeline, read, rewind, &source, nullptr, nullptr, model);
    });
    context.require(outcome.status);
    return source.readings;
}

void makes_one_pass(void **) {
    // Too long for the host to hold between passes.
    const Matrix<> x = mixture(paper_sources, 4, 300'000, 1).x;
    for (const char *pipeline : both_solvers) {
        assert_int_equal(readings_of(pipeline, x), readings_of("jade", x) + 1);
    }
}

void does_no_harm_after_sobi(void **) {
    for (const Law law : {Law::gaussian, Law::laplace}) {
        for (const Vector &poles : {Vector{0.9, 0.5, -0.3, -0.8}, Vector{0.998, 0.95, 0.7, 0}}) {
            const auto make = [&](Index seed) { return coloured_mixture(poles, law, 5000, seed); };
            const double before = average_interference("sobi", 20, make).measured;
            assert_below(before, -22);
            for (const char *pipeline : {"sobi | oforia", "sobi | oforia(solver=acdc)"}) {
                assert_below(average_interference(pipeline, 20, make).measured, before + 0.5);
            }
        }
    }
}

// A model that is a start carries no prediction, so only the test of the kurtosis protects it.
void leaves_gaussian_pairs_untouched(void **) {
    const Context context;
    for (Index seed = 0; seed < 20; ++seed) {
        const Mixture<> m =
            coloured_mixture<double>({0.999, 0.99, 0.9, 0}, Law::gaussian, 5000, seed);
        const Model start = fit("sobi", m.x, context);
        const bss_view x = view_of(m.x);
        const Outcome refined = attempt(context, [&](bss_model **model) {
            return bss_fit_segments(context, "oforia", &x, nullptr, 1, nullptr, start, model);
        });
        context.require(refined.status);
        assert_below(row_distance(refined.model.unmixing(), start.unmixing()), 1e-9);
    }
}

void improves_on_a_weak_start(void **) {
    const auto make = [](Index seed) {
        return coloured_mixture<double>({0.1, 0.25, 0.4}, Law::uniform, 10'000, seed);
    };
    assert_below(average_interference("sobi | oforia", 10, make).measured,
                 average_interference("sobi", 10, make).measured - 8);
}

void sharpens_binary_sources(void **) {
    const Mixture<> m = mixture({Law::binary}, 4, 5000, 1);
    for (const char *pipeline : both_solvers) {
        assert_below(worst_isr(fit(pipeline, m.x).unmixing() * m.mixing), -60);
    }
}

void predicts_its_interference(void **) {
    const auto [measured, predicted] = average_interference("jade | oforia", 40, [](Index seed) {
        return mixture({Law::uniform, Law::laplace, Law::exponential}, 5, 10'000, seed);
    });
    assert_near(predicted, measured, 1);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(reproduces_table_1),
        cmocka_unit_test(solves_the_weighted_system),
        cmocka_unit_test(makes_one_pass),
        cmocka_unit_test(does_no_harm_after_sobi),
        cmocka_unit_test(leaves_gaussian_pairs_untouched),
        cmocka_unit_test(improves_on_a_weak_start),
        cmocka_unit_test(sharpens_binary_sources),
        cmocka_unit_test(predicts_its_interference),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
