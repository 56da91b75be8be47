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

// Calls visit(i, j, entry) for each i <= j.
template <class S, class Visit> void unpack_entries(Index n, const double *packed, Visit visit) {
    constexpr double unscale = 1 / std::numbers::sqrt2;
    for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i < j; ++i, packed += parts_of<S>) {
            if constexpr (is_complex<S>) {
                visit(i, j, unscale * Complex(packed[0], packed[1]));
            } else {
                visit(i, j, unscale * packed[0]);
            }
        }
        visit(j, j, S(*packed++));
    }
}

template <class S> Matrix<S> unpack(Index n, const double *packed) {
    Matrix<S> m(n, n);
    unpack_entries<S>(n, packed, [&](Index i, Index j, S entry) {
        m(i, j) = entry;
        m(j, i) = conjugate(entry);
    });
    return m;
}

} // namespace bss
