// The packed form of a symmetric or Hermitian matrix in a set; see bss_state.
#pragma once

#include "numerics/matrix.hpp"

#include <numbers>

namespace bss {

template <class S> Index packed_size(Index n) { return is_complex<S> ? n * n : n * (n + 1) / 2; }

// Where entry (i, j) starts, for i <= j.
template <class S> Index packed_index(Index i, Index j) {
    return packed_size<S>(j) + i * parts_of<S>;
}

// Packs the matrix whose entry (i, j), for i <= j, is entry(i, j).
template <class S, class Entry> void pack_entries(Index n, Entry entry, double *packed) {
    for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i < j; ++i) {
            const S value = std::numbers::sqrt2 * entry(i, j);
            *packed++ = std::real(value);
            if constexpr (is_complex<S>) {
                *packed++ = std::imag(value);
            }
        }
        *packed++ = std::real(entry(j, j));
    }
}

// Packs the Hermitian part of m.
template <class S> void pack(const Matrix<S> &m, double *packed) {
    pack_entries<S>(
        m.rows(), [&](Index i, Index j) { return 0.5 * (m(i, j) + conjugate(m(j, i))); }, packed);
}

template <class S> Matrix<S> unpack(Index n, const double *packed) {
    constexpr double unscale = 1 / std::numbers::sqrt2;
    Matrix<S> m(n, n);
    for (Index j = 0; j < n; ++j) {
        const S *column = reinterpret_cast<const S *>(packed + packed_index<S>(0, j));
        for (Index i = 0; i < j; ++i) {
            m(i, j) = unscale * column[i];
            m(j, i) = unscale * conjugate(column[i]);
        }
        m(j, j) = packed[packed_index<S>(j, j)];
    }
    return m;
}

} // namespace bss
