// The little dense algebra that a learner needs. Unlike numerics/linalg.hpp, it neither allocates
// nor locks: results go into matrices that already have their shape.
#pragma once

#include "numerics/matrix.hpp"
#include "numerics/row_length.hpp"

namespace bss::streams {

template <class S> void fill(Matrix<S> &a, double value) { std::fill_n(a.data(), a.size(), value); }

template <class S> void set_identity(Matrix<S> &a) {
    fill(a, 0);
    for (Index i = 0; i < std::min(a.rows(), a.cols()); ++i) {
        a(i, i) = 1;
    }
}

// The standard product of complex numbers calls a library routine, for the sake of infinities.
inline double times(double a, double b) { return a * b; }
inline Complex times(Complex a, Complex b) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// row += factor * other
template <class S> void add_row(S *row, S factor, const S *other, Index length) {
    for (Index k = 0; k < length; ++k) {
        row[k] += times(factor, other[k]);
    }
}

template <class S> void scale_row(S *row, double factor, Index length) {
    for (Index k = 0; k < length; ++k) {
        row[k] *= factor;
    }
}

// The sum of a * conj(b).
template <class S> S inner(const S *a, const S *b, Index length) {
    S sum = 0;
    for (Index k = 0; k < length; ++k) {
        sum += times(a[k], conjugate(b[k]));
    }
    return sum;
}

// out = a * b
template <class S> void set_product(const Matrix<S> &a, const Matrix<S> &b, Matrix<S> &out) {
    if constexpr (is_complex<S>) {
        fill(out, 0);
        for (Index i = 0; i < a.rows(); ++i) {
            for (Index k = 0; k < a.cols(); ++k) {
                add_row(out.row(i), a(i, k), b.row(k), b.cols());
            }
        }
    } else {
        multiply(a.real_rows(), b.real_rows(), b.cols(), out.real_rows());
    }
}

// out = a * b^H
template <class S> void set_times_adjoint(const Matrix<S> &a, const Matrix<S> &b, Matrix<S> &out) {
    for (Index i = 0; i < a.rows(); ++i) {
        for (Index j = 0; j < b.rows(); ++j) {
            out(i, j) = inner(a.row(i), b.row(j), a.cols());
        }
    }
}

// The value of signal i at time t, in rows that are laid out like a tile's.
template <class S> S sample_at(Rows<const double> parts, Index i, Index t) {
    if constexpr (is_complex<S>) {
        return {parts[i][t], parts[parts.count / 2 + i][t]};
    } else {
        return parts[i][t];
    }
}

template <class S> void set_sample(Rows<double> parts, Index i, Index t, S value) {
    parts[i][t] = std::real(value);
    if constexpr (is_complex<S>) {
        parts[parts.count / 2 + i][t] = std::imag(value);
    }
}

} // namespace bss::streams
