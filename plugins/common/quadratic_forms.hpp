// What diagonalisers do with a set's packed matrices M, and the rows v of their own matrix.
#pragma once

#include "numerics/packing.hpp"

namespace bss {

// Row l of `packed` becomes v^H v for row l of m. Its dot product with a packed M is v M v^H.
template <class S> void write_outer_products(const Matrix<S> &m, Rows<double> packed) {
    for (Index l = 0; l < m.rows(); ++l) {
        const S *v = m.row(l);
        pack_entries<S>(
            m.cols(), [&](Index i, Index j) { return conjugate(v[i]) * v[j]; }, packed[l]);
    }
}

template <class S> Matrix<> outer_products(const Matrix<S> &m) {
    Matrix<> packed(m.rows(), packed_size<S>(m.cols()));
    write_outer_products(m, packed.real_rows());
    return packed;
}

// Row l is v M, for row l of m and the matrix in row l of `packed`.
template <class S> Matrix<S> times_own_matrices(const Matrix<S> &m, Rows<const double> packed) {
    constexpr double unscale = 1 / std::numbers::sqrt2;
    Matrix<S> images(m.rows(), m.cols());
    for (Index l = 0; l < m.rows(); ++l) {
        const S *v = m.row(l);
        S *image = images.row(l);
        for (Index j = 0; j < m.cols(); ++j) {
            const double *start = packed[l] + packed_index<S>(0, j);
            const S *column = reinterpret_cast<const S *>(start);
            const S factor = unscale * v[j];
            for (Index i = 0; i < j; ++i) {
                image[i] += factor * conjugate(column[i]);
            }
            image[j] = unscale * std::transform_reduce(v, v + j, column, S{}) +
                       v[j] * start[j * parts_of<S>];
        }
    }
    return images;
}

} // namespace bss
