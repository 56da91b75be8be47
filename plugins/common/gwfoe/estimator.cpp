#include "common/gwfoe/estimator.hpp"

#include <utility>

namespace bss::gwfoe {
namespace {

constexpr std::array<std::pair<std::string_view, double>, 6> named_weights{{{"aeml", 0},
                                                                            {"aml", 1.0 / 3},
                                                                            {"sica", 3.0 / 7},
                                                                            {"massfoc", 0.5},
                                                                            {"jade", 0.5},
                                                                            {"eml", 1}}};

// Near the solution, the angle is (a E[s1^3 s2] + b E[s1 s2^3]) / gain.
struct Response {
    double a, b, gain;

    Response(double w, double kurtosis1, double kurtosis2) {
        const double gamma = kurtosis1 + kurtosis2;
        const double eta = kurtosis1 - kurtosis2;
        a = w * gamma + (1 - w) * eta;
        b = -w * gamma + (1 - w) * eta;
        gain = w * square(gamma) + (1 - w) * square(eta);
    }
};

// The variance of the angle is noise / gain^2.
struct AngleError {
    double noise, gain;

    double variance() const { return noise / square(gain); }
};

AngleError paper_error(double w, const SourceMoments &s1, const SourceMoments &s2) {
    const auto [a, b, gain] = Response(w, s1.m4 - 3, s2.m4 - 3);
    return {a * a * s1.m6 + b * b * s2.m6 + 2 * a * b * s1.m4 * s2.m4, gain};
}

AngleError whitened_error(double w, const bss_shape &s1, const bss_shape &s2) {
    const auto [a, b, gain] = Response(w, s1.kurtosis, s2.kurtosis);
    const double from_whitening = square(a * s1.kurtosis + b * s2.kurtosis) / 4;
    return {a * a * s1.spread + b * b * s2.spread + from_whitening, gain};
}

bss_shape shape_of(const SourceMoments &source) {
    return {source.m4 - 3, std::max(0.0, source.m6 - square(source.m4) - square(source.m3)), 1};
}

// The noise is quadratic in w and the gain linear, so the variance has one stationary point. Where
// the variance is flat or undefined, the weight stays at 1/2.
template <class ErrorAt> double best_weight(ErrorAt error_at, double lowest, double highest) {
    const AngleError at0 = error_at(0);
    const AngleError at1 = error_at(1);
    const double curve = 2 * (at0.noise + at1.noise - 2 * error_at(0.5).noise);
    const double slope = at1.noise - at0.noise - curve;
    const double rise = at1.gain - at0.gain;
    const double stationary =
        (2 * at0.noise * rise - slope * at0.gain) / (2 * curve * at0.gain - slope * rise);

    constexpr double clearly_lower = 1 - 1e-12;
    double best = 0.5;
    for (const double w : {lowest, highest, stationary}) {
        if (w >= lowest && w <= highest &&
            error_at(w).variance() < clearly_lower * error_at(best).variance()) {
            best = w;
        }
    }
    return best;
}

// The ends of [0, 1] are inconsistent when the kurtoses are equal or opposite.
double safe_weight(const bss_shape &s1, const bss_shape &s2) {
    return best_weight([&](double w) { return whitened_error(w, s1, s2); }, 0.25, 0.75);
}

double interference(double w, const bss_shape &own, const bss_shape &other) {
    const auto [a, b, gain] = Response(w, own.kurtosis, other.kurtosis);
    const double noise = a * a * own.spread + b * b * (other.spread + square(other.kurtosis));
    return gain > 0 ? noise / square(gain) : std::numeric_limits<double>::infinity();
}

// The host's formulas take no parameter, so there is one for each step. Every named weight is a
// step.
constexpr int weight_steps = 42;

template <int... Step> constexpr auto formulas_for(std::integer_sequence<int, Step...>) {
    return std::array<bss_interference_fn, sizeof...(Step)>{
        [](const bss_shape *own, const bss_shape *other) {
            return interference(static_cast<double>(Step) / weight_steps, *own, *other);
        }...};
}

} // namespace

double Estimator::angle(const PairMoments &pair) const {
    const auto [m40, m31, m22, m13, m04] = pair;
    const Complex xi_gamma(m40 - 6 * m22 + m04, 4 * (m31 - m13)); // (5)
    const Complex xi_eta(m40 - m04, 2 * (m31 + m13));             // (6)
    const double estimated_beta = m40 + 2 * m22 + m04 - 8;        // (7)
    const double beta = sign == 0 ? estimated_beta : std::copysign(estimated_beta, sign);
    return std::arg(w * beta * xi_gamma + (1 - w) * xi_eta * xi_eta) / 4; // (8), (9)
}

double angle_variance(double w, const SourceMoments &first, const SourceMoments &second) {
    return paper_error(w, first, second).variance();
}

double whitened_angle_variance(double w, const SourceMoments &first, const SourceMoments &second) {
    return whitened_error(w, shape_of(first), shape_of(second)).variance();
}

double paper_weight(const SourceMoments &first, const SourceMoments &second) {
    return best_weight([&](double w) { return paper_error(w, first, second); }, 0, 1);
}

double auto_weight(const SourceMoments &first, const SourceMoments &second) {
    return safe_weight(shape_of(first), shape_of(second));
}

bss_interference_fn interference_at(double w) {
    static constexpr auto formulas =
        formulas_for(std::make_integer_sequence<int, weight_steps + 1>());
    return formulas[std::lround(w * weight_steps)];
}

double interference_at_auto_weight(const bss_shape *own, const bss_shape *other) {
    return interference(safe_weight(*own, *other), *own, *other);
}

Estimator chosen_estimator(const Job &job) {
    Estimator chosen;
    if (job.word("w").empty()) {
        chosen.w = job.real("w");
    }
    for (const auto &[name, w] : named_weights) {
        if (job.word("w") == name) {
            chosen.w = w;
        }
    }
    if (job.word("kurtosis") != "unknown") {
        chosen.sign = job.word("kurtosis") == "positive" ? 1 : -1;
    }
    return chosen;
}

} // namespace bss::gwfoe
