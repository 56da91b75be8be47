// Rows as directions: what diagonalisers do with the rows of V, or the conjugated columns of A.
#pragma once

#include "numerics/packing.hpp"
#include "numerics/row_length.hpp"

namespace bss {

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
