// tanh(y) / y as a ratio of two polynomials in u = y^2.
#pragma once

#include <array>

namespace bss {

// Lambert's continued fraction, cut after the term 17, is within 7e-6 of tanh up to this u.
inline constexpr double tanh_reaches_one = 39.6;

// From the highest power down.
inline constexpr std::array<double, 5> tanh_numerator{1, 990, 135135, 4729725, 34459425};
inline constexpr std::array<double, 5> tanh_denominator{45, 13860, 945945, 16216200, 34459425};

inline double tanh_ratio(double u) {
    double above = tanh_numerator[0];
    double below = tanh_denominator[0];
    for (std::size_t k = 1; k < tanh_numerator.size(); ++k) {
        above = above * u + tanh_numerator[k];
        below = below * u + tanh_denominator[k];
    }
    return above / below;
}

} // namespace bss
