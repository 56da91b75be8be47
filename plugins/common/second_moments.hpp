// The second moments of a tile's rows, which are the outputs or their real and imaginary parts.
#pragma once

#include "common/job.hpp"

namespace bss {

// Adds the lower triangle of y y^T, times the factors, to a square of sums. It overwrites as many
// rows of scratch as y has.
template <class Real>
void add_second_moments(const Tile<Real> &tile, const std::type_identity_t<Real> *factors,
                        double *sums) {
    const Index rows = tile.y.count;
    const bool is_plain = factors == tile.weights && tile.unweighted;
    const Rows<Real> weighted = is_plain ? tile.y : tile.scratch.slice(0, rows);
    for (Index i = 0; i < rows && !is_plain; ++i) {
        multiply_elements(tile.y[i], factors, tile.length, weighted[i]);
    }
    add_products(weighted, tile.y, tile.length, {sums, rows, rows}, Part::lower);
}

// E[y y^T] of complex outputs, from the products of their parts.
inline Matrix<Complex> pseudo_covariance_of(const Matrix<> &products) {
    const Index n = products.rows() / 2;
    return Matrix<Complex>::from(n, n, [&](Index i, Index j) {
        return Complex(products(i, j) - products(n + i, n + j),
                       products(n + i, j) + products(i, n + j));
    });
}

} // namespace bss
