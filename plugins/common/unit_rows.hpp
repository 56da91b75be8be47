// Rows as directions: what diagonalisers do with the rows of V, or the conjugated columns of A.
#pragma once

#include "numerics/packing.hpp"

namespace bss {

template <class S> Matrix<S> with_unit_rows(Matrix<S> m) {
    for (Index l = 0; l < m.rows(); ++l) {
        double squared_length = 0;
        for (Index i = 0; i < m.cols(); ++i) {
            squared_length += power(m(l, i));
        }
        for (Index i = 0; i < m.cols(); ++i) {
            m(l, i) /= std::sqrt(squared_length);
        }
    }
    return m;
}

// Row l is v^H v, packed, for row v of m. Its dot product with a packed M is v M v^H.
template <class S> Matrix<> outer_products(const Matrix<S> &m) {
    Matrix<> packed(m.rows(), packed_size<S>(m.cols()));
    for (Index l = 0; l < m.rows(); ++l) {
        const S *v = m.row(l);
        pack_entries<S>(
            m.cols(), [&](Index i, Index j) { return conjugate(v[i]) * v[j]; }, packed.row(l));
    }
    return packed;
}

} // namespace bss
