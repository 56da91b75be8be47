#include <numbers>

#include "papers/experiments.hpp"

namespace bss::papers {
namespace {

using namespace test;
using std::numbers::pi;

constexpr Index table1_samples = 1000;
constexpr std::array figure2_laws{Law::uniform, Law::uniform, Law::uniform, Law::uniform,
                                  Law::uniform, Law::uniform, Law::binary,  Law::sinusoid};

// The papers' k and l.
bss_shape shape_of(Law law) {
    const gwfoe::SourceMoments moments = moments_of(law);
    return {moments.m4 - 3, moments.m6 - square(moments.m4), 1};
}

template <class Formula> Matrix<> table1_theory(Formula formula) {
    return Matrix<>::from(4, 4, [&](Index i, Index j) {
        const bss_shape own = shape_of(table1_laws[i]);
        const bss_shape other = shape_of(table1_laws[j]);
        return i == j ? 0
                      : formula(square(own.kurtosis), own.spread, square(other.kurtosis),
                                other.spread) /
                            table1_samples;
    });
}

gwfoe::SourceMoments rayleigh_moments() {
    const auto raw = [](int order) {
        return std::pow(2, order / 2.0) * std::tgamma(1 + order / 2.0);
    };
    const auto standard = [&](int order) {
        double sum = 0;
        double choices = 1;
        for (int k = 0; k <= order; ++k) {
            sum += choices * raw(k) * std::pow(-raw(1), order - k);
            choices = choices * (order - k) / (k + 1);
        }
        return sum / std::pow(raw(2) - square(raw(1)), order / 2.0);
    };
    return {standard(3), standard(4), standard(6)};
}

Matrix<> figure2_sources(Random &random, Index samples) {
    Matrix<> sources = random.sources({figure2_laws.begin(), figure2_laws.end()}, 8, samples);
    const double frequency = pi * random.unit();
    const double phase = 2 * pi * random.unit();
    for (Index t = 0; t < samples; ++t) {
        sources(7, t) = std::numbers::sqrt2 * std::sin(frequency * t + phase);
    }
    return sources;
}

} // namespace

gwfoe::SourceMoments moments_of(Law law) {
    constexpr double v = 0.04; // of each mode, before scaling
    switch (law) {
    case Law::uniform:
        return {0, 9.0 / 5, 27.0 / 7};
    case Law::laplace:
        return {0, 6, 90};
    case Law::gaussian:
        return {0, 3, 15};
    case Law::exponential:
        return {2, 9, 265};
    case Law::bimodal:
        return {0, (1 + 6 * v + 3 * v * v) / std::pow(1 + v, 2),
                (1 + 15 * v + 45 * v * v + 15 * v * v * v) / std::pow(1 + v, 3)};
    case Law::binary:
        return {0, 1, 1};
    case Law::sinusoid:
        return {0, 1.5, 2.5};
    case Law::rayleigh:
        return rayleigh_moments();
    default:
        throw std::invalid_argument("neither paper uses this law");
    }
}

Matrix<> table1_measured(const std::string &pipeline, Index trials) {
    const Context context(1);
    Matrix<> mean(4, 4);
    for (Index trial = 0; trial < trials; ++trial) {
        const auto mixed =
            mixture({table1_laws.begin(), table1_laws.end()}, 4, table1_samples, trial);
        mean.add(1.0 / trials,
                 interference_matrix(fit(pipeline, mixed.x, context).unmixing() * mixed.mixing));
    }
    return mean;
}

Matrix<> table1_theory_of_jade() {
    return table1_theory([](double ki2, double li, double kj2, double lj) {
        return (kj2 * kj2 + li * ki2 + lj * kj2) / square(ki2 + kj2);
    });
}

Matrix<> table1_theory_of_oforia() {
    return table1_theory([](double ki2, double li, double kj2, double lj) {
        return (li * lj + li * kj2) / (li * kj2 + lj * ki2 + ki2 * kj2);
    });
}

Vector angle_errors(const Vector &weights, Index samples, Index trials) {
    constexpr double theta = 15 * pi / 180;
    Random random(samples);
    Vector errors(weights.size());
    for (Index trial = 0; trial < trials; ++trial) {
        gwfoe::PairMoments moments;
        for (Index t = 0; t < samples; ++t) {
            const double s1 = random.draw(Law::uniform);
            const double s2 = random.draw(Law::rayleigh);
            const double z1 = std::cos(theta) * s1 - std::sin(theta) * s2;
            const double z2 = std::sin(theta) * s1 + std::cos(theta) * s2;
            const double share = 1.0 / samples;
            moments.m40 += share * z1 * z1 * z1 * z1;
            moments.m31 += share * z1 * z1 * z1 * z2;
            moments.m22 += share * z1 * z1 * z2 * z2;
            moments.m13 += share * z1 * z2 * z2 * z2;
            moments.m04 += share * z2 * z2 * z2 * z2;
        }
        for (std::size_t k = 0; k < weights.size(); ++k) {
            const double angle = gwfoe::Estimator{weights[k]}.angle(moments);
            errors[k] += square(std::remainder(angle - theta, pi / 2)) * samples / trials;
        }
    }
    return errors;
}

Vector pair_interference(Law first, Law second, const std::vector<std::string> &pipelines,
                         Index samples, Index trials) {
    const Context context(1);
    Vector totals(pipelines.size());
    for (Index trial = 0; trial < trials; ++trial) {
        const auto mixed = mixture({first, second}, 2, samples, trial);
        for (std::size_t k = 0; k < pipelines.size(); ++k) {
            const Matrix<> leaks =
                interference_matrix(fit(pipelines[k], mixed.x, context).unmixing() * mixed.mixing);
            totals[k] += (leaks(0, 1) + leaks(1, 0)) * samples / trials;
        }
    }
    return totals;
}

Matrix<> learning_curves(const std::vector<std::string> &pipelines, Course course, Index runs) {
    Matrix<> curves(std::ssize(pipelines), course.samples / course.interval);
    for (Index run = 0; run < runs; ++run) {
        Random random(run);
        const std::array mixings{random.gaussian(8, 8), random.gaussian(8, 8)};
        const Matrix<> sources = figure2_sources(random, course.samples);
        std::vector<Stream> streams;
        streams.reserve(pipelines.size());
        for (const std::string &pipeline : pipelines) {
            streams.emplace_back(pipeline, 8);
        }
        for (Index point = 0; point < curves.cols(); ++point) {
            const Matrix<> &mixing = mixings[point * course.interval >= course.jump];
            const Matrix<> x = mixing * columns(sources, point * course.interval, course.interval);
            for (Index k = 0; k < curves.rows(); ++k) {
                streams[k].learn(view_of(x));
                const double level = std::min(0.0, isr(streams[k].global(mixing)));
                curves(k, point) += std::pow(10, level / 10) / runs;
            }
        }
    }
    return Matrix<>::from(curves.rows(), curves.cols(),
                          [&](Index k, Index point) { return decibels(curves(k, point)); });
}

double figure2_theory() {
    constexpr double effective_samples = 2 * 1000; // of a window that forgets at 1 / 1000
    double total = 0;
    for (std::size_t i = 0; i < figure2_laws.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            total += 0.5 + 2 * gwfoe::whitened_angle_variance(1, moments_of(figure2_laws[i]),
                                                              moments_of(figure2_laws[j]));
        }
    }
    return decibels(total / figure2_laws.size() / effective_samples);
}

} // namespace bss::papers
