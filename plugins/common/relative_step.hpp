// What `picard` and `score` share: both descend a likelihood by relative steps B <- (I + D) B.
#pragma once

#include "numerics/linalg.hpp"

#include <numeric>

namespace bss {

// Near a separation the Hessian splits into a block [h(i, j), 1; 1, h(j, i)] for each pair. Solves
// the blocks for `gradient`, with their smaller eigenvalue raised to `floor`. The diagonal is zero.
template <class Curvature>
Matrix<> solve_pair_blocks(const Matrix<> &gradient, Curvature h, double floor) {
    Matrix<> solution(gradient.rows(), gradient.rows());
    for (Index i = 0; i < gradient.rows(); ++i) {
        for (Index j = 0; j < i; ++j) {
            const double smaller =
                (h(i, j) + h(j, i) - std::sqrt(square(h(i, j) - h(j, i)) + 4)) / 2;
            const double lift = std::max(0.0, floor - smaller);
            const double first = h(i, j) + lift;
            const double second = h(j, i) + lift;
            const double inverse = 1 / (first * second - 1);
            solution(i, j) = inverse * (second * gradient(i, j) - gradient(j, i));
            solution(j, i) = inverse * (first * gradient(j, i) - gradient(i, j));
        }
    }
    return solution;
}

// Rescales the rows of b so that the outputs b * y have unit variance.
inline Matrix<> with_unit_variance(const Matrix<> &b, const Matrix<> &covariance) {
    const Matrix<> product = b * covariance;
    Vector factors(b.rows());
    for (Index i = 0; i < b.rows(); ++i) {
        factors[i] = 1 / std::sqrt(std::inner_product(b.row(i), b.row(i + 1), product.row(i), 0.0));
    }
    return scale_rows(factors, b);
}

} // namespace bss
