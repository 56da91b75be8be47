// The general weighted fourth-order estimator (GWFOE) of Zarzoso, Murillo-Fuentes, Boloix-Tortosa
// and Nandi: the angle that separates two white signals. Equation numbers are the paper's.
#pragma once

#include "common/stage.hpp"

namespace bss::gwfoe {

// m31 is E[y1^3 y2], and so on.
struct PairMoments {
    double m40 = 0, m31 = 0, m22 = 0, m13 = 0, m04 = 0;
};

struct Estimator {
    double w = 0.5;
    double sign = 0; // of the sum of the two kurtoses, if it is known

    // The angle in (-pi/4, pi/4] by which the pair is turned from its sources.
    double angle(const PairMoments &pair) const;
};

// Of a source with zero mean and unit variance.
struct SourceMoments {
    double m3, m4, m6;
};

// The samples times the variance of the angle: (10), for a pair that is white by construction, and
// its counterpart for a pair that was whitened from the same samples.
double angle_variance(double w, const SourceMoments &first, const SourceMoments &second);
double whitened_angle_variance(double w, const SourceMoments &first, const SourceMoments &second);

// The weights that minimise these: (11), and one within a range that is safe for estimated moments.
double paper_weight(const SourceMoments &first, const SourceMoments &second);
double auto_weight(const SourceMoments &first, const SourceMoments &second);

// Predict the interference at a fixed weight, to the nearest 1/42, and at auto_weight.
bss_interference_fn interference_at(double w);
double interference_at_auto_weight(const bss_shape *own, const bss_shape *other);

// The estimator that the options `w` and `kurtosis` name. A weight yet to be fitted starts at 1/2.
Estimator chosen_estimator(const Job &job);

inline constexpr bss_option kurtosis_option =
    word_option("kurtosis", "unknown", "unknown positive negative",
                "the sign of the sources' kurtoses; with w=1, a known sign gives the ML, MK and "
                "SKSE estimators");

} // namespace bss::gwfoe
