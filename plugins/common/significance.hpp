// Tells real non-Gaussianity from what a search finds in Gaussian noise.
#pragma once

#include "numerics/matrix.hpp"

namespace bss {

// `information` is what one sample of an output tells about its direction, beyond its variance. A
// Gaussian output feigns about 5 / samples of it, and more if it is the pick of several.
inline bool is_significant(double information, double samples, Index gaussians) {
    const double root = std::sqrt(static_cast<double>(gaussians));
    return information * samples > 5 * square(std::min(0.6 + 2 * root, 2 + 1.5 * root));
}

// For each output, whether it stands out from the largest group that chance can explain.
inline std::vector<bool> beyond_chance(const Vector &information, double samples) {
    Vector rising = information;
    std::sort(rising.begin(), rising.end());
    Index gaussians = std::ssize(rising);
    while (gaussians > 0 && is_significant(rising[gaussians - 1], samples, gaussians)) {
        --gaussians;
    }
    std::vector<bool> beyond(information.size());
    for (std::size_t i = 0; i < beyond.size(); ++i) {
        beyond[i] = gaussians == 0 || information[i] > rising[gaussians - 1];
    }
    return beyond;
}

} // namespace bss
