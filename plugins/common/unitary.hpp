// Keeps iterations on the unitary matrices, mostly by matrix products alone.
#pragma once

#include "numerics/linalg.hpp"

#include <limits>

namespace bss {

// The polar factor, by Newton-Schulz steps x <- (3 - x x^H) x / 2, which take every singular value
// to 1. They are scaled as by Chen and Chow (2014), so that the smallest grows 2.6-fold with each.
template <class S> Matrix<S> nearest_unitary(const Matrix<S> &m) {
    constexpr Index most_steps = 30;
    const Index n = m.rows();
    Matrix<S> x = m;
    Matrix<S> gram = times_adjoint(x, x);

    // Gershgorin's discs bound the singular values. Where they reach zero, the lower bound is a
    // guess, and a wrong one only costs steps.
    double highest = 0;
    double lowest = std::numeric_limits<double>::max();
    for (Index i = 0; i < n; ++i) {
        double radius = 0;
        for (Index j = 0; j < n; ++j) {
            radius += j != i ? std::sqrt(power(gram(i, j))) : 0;
        }
        const double centre = std::real(gram(i, i));
        highest = std::max(highest, centre + radius);
        lowest = std::min(lowest, std::max(centre - radius, centre / 4));
    }
    double unit = 1 / std::sqrt(highest);
    double least = std::max(unit * std::sqrt(lowest), 1e-3);

    // From far away, a large matrix is quicker by its spectrum, and one step then mends the
    // rounding.
    if (96 < n * parts_of<S> && least < 0.3) {
        Spectrum<S> spectrum = eigen_hermitian(gram);
        x = adjoint(spectrum.axes) * whitening_of(spectrum, 1e-14 * highest) * m;
        gram = times_adjoint(x, x);
        unit = least = 1;
    }
    for (Index step = 0; step < most_steps && highest > 0; ++step, unit = 1) {
        const double stretch = std::sqrt(3 / (1 + least + square(least)));
        least *= stretch * (3 - square(stretch * least)) / 2;
        const double scale = unit * stretch;
        gram *= square(scale);
        for (Index i = 0; i < n; ++i) {
            gram(i, i) -= 1;
        }
        // Each step squares the error.
        const bool is_last = dot(gram, gram) < 1e-15;
        x.add(-0.5, gram * x) *= scale;
        if (is_last) {
            return x;
        }
        gram = times_adjoint(x, x);
    }
    const Singular<S> parts = singular_values(m);
    return parts.left * parts.right;
}

// exp(d) to second order.
template <class S> Matrix<S> near_exponential(const Matrix<S> &d) {
    return (Matrix<S>::identity(d.rows()) + d).add(0.5, d * d);
}

// The same, and exactly unitary, for d^H = -d.
template <class S> Matrix<S> rotation_by(const Matrix<S> &d) {
    return nearest_unitary(near_exponential(d));
}

} // namespace bss
