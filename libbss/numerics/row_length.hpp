// The lengths of a matrix's rows. Nothing here allocates.
#pragma once

#include "numerics/matrix.hpp"

namespace bss {

template <class S> double row_power(const Matrix<S> &m, Index i) {
    double sum = 0;
    for (Index j = 0; j < m.cols(); ++j) {
        sum += power(m(i, j));
    }
    return sum;
}

template <class S> Matrix<S> with_unit_rows(Matrix<S> m) {
    for (Index i = 0; i < m.rows(); ++i) {
        const double length = std::sqrt(row_power(m, i));
        for (Index j = 0; j < m.cols(); ++j) {
            m(i, j) /= length;
        }
    }
    return m;
}

} // namespace bss
