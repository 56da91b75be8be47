// The core is real throughout. It holds a complex signal as its real parts above its imaginary
// parts, and a complex matrix as the real one that acts on those; see acting_on_parts. The
// interfaces use row-major entries, with the two parts of each side by side.
#pragma once

#include "numerics/matrix.hpp"

namespace bss {

inline Matrix<> matrix_from_entries(const double *entries, Index rows, Index cols,
                                    bool is_complex) {
    if (!is_complex) {
        return {rows, cols, entries};
    }
    return acting_on_parts(Matrix<Complex>(rows, cols, reinterpret_cast<const Complex *>(entries)));
}

// The first half of the columns of a complex matrix, or a complex vector, holds all of its entries.
inline Vector entries_of_columns(const double *data, Index rows, Index cols, Index stride) {
    Vector entries;
    entries.reserve(2 * rows * cols);
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < cols; ++j) {
            entries.push_back(data[i * stride + j]);
            entries.push_back(data[(rows + i) * stride + j]);
        }
    }
    return entries;
}

inline Vector entries_of(const Matrix<> &m, bool is_complex) {
    return is_complex ? entries_of_columns(m.data(), m.rows() / 2, m.cols() / 2, m.cols())
                      : Vector(m.data(), m.data() + m.size());
}

inline Vector entries_of(const Vector &v, bool is_complex) {
    return is_complex ? entries_of_columns(v.data(), std::ssize(v) / 2, 1, 1) : v;
}

inline Vector vector_from_entries(const Vector &entries, bool is_complex) {
    if (!is_complex) {
        return entries;
    }
    const Matrix<> columns = adjoint(Matrix<>(std::ssize(entries) / 2, 2, entries.data()));
    return {columns.data(), columns.data() + columns.size()};
}

// Rounding leaves the two copies of each entry a little apart; this makes them one.
inline Matrix<> exact_parts(Matrix<> m, bool is_complex) {
    return is_complex
               ? matrix_from_entries(entries_of(m, true).data(), m.rows() / 2, m.cols() / 2, true)
               : std::move(m);
}

// E[y y^H] from the products of the parts of y.
inline Matrix<> covariance_from_products(const Matrix<> &products, bool is_complex) {
    return is_complex ? acting_on_parts(from_part_products<Complex>(products)) : products;
}

} // namespace bss
