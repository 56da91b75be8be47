// Tells real non-Gaussianity from what a search finds in Gaussian noise.
#pragma once

#include "numerics/matrix.hpp"

namespace bss {

// `information` is what one sample of an output tells about its direction, beyond its variance.
// Times the sample count it is a chi-squared statistic, which a search over n directions inflates.
inline bool is_significant(double information, double samples, Index n) {
    return information * samples > 25 + 4.0 * static_cast<double>(n);
}

} // namespace bss
