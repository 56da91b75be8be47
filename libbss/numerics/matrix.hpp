// A small dense row-major matrix, so that solvers read like their formulas.
#pragma once

#include "numerics/products.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

namespace bss {

using Complex = std::complex<double>;
using Vector = std::vector<double>;

// Algorithms are written once, over a scalar S that is double or Complex.
template <class S> inline constexpr bool is_complex = std::is_same_v<S, Complex>;
template <class S> inline constexpr Index parts_of = is_complex<S> ? 2 : 1;

inline double conjugate(double value) { return value; }
inline Complex conjugate(Complex value) { return std::conj(value); }
inline double square(double value) { return value * value; }
inline double power(double value) { return value * value; }
inline double power(Complex value) { return square(value.real()) + square(value.imag()); }

inline Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
inline Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }

template <class S = double> class Matrix {
  public:
    Matrix() = default;
    Matrix(Index rows, Index cols) : rows_(rows), cols_(cols), values_(rows * cols) {}
    Matrix(Index rows, Index cols, const S *values)
        : rows_(rows), cols_(cols), values_(values, values + rows * cols) {}

    // The matrix whose entry (i, j) is entry(i, j).
    template <class Entry> static Matrix from(Index rows, Index cols, Entry entry) {
        Matrix result(rows, cols);
        for (Index i = 0; i < rows; ++i) {
            for (Index j = 0; j < cols; ++j) {
                result(i, j) = entry(i, j);
            }
        }
        return result;
    }

    static Matrix identity(Index n) {
        return from(n, n, [](Index i, Index j) { return i == j ? 1.0 : 0.0; });
    }

    Index rows() const { return rows_; }
    Index cols() const { return cols_; }
    Index size() const { return rows_ * cols_; }

    S &operator()(Index i, Index j) { return values_[i * cols_ + j]; }
    const S &operator()(Index i, Index j) const { return values_[i * cols_ + j]; }
    S *row(Index i) { return data() + i * cols_; }
    const S *row(Index i) const { return data() + i * cols_; }
    S *data() { return values_.data(); }
    const S *data() const { return values_.data(); }

    // The entries as the plugin interface takes them: doubles, or pairs of doubles.
    std::span<double> reals() { return {reinterpret_cast<double *>(data()), real_count()}; }
    std::span<const double> reals() const {
        return {reinterpret_cast<const double *>(data()), real_count()};
    }

    // The same for the kernels, to which a complex entry is two columns.
    Rows<double> real_rows() { return {reals().data(), rows_, cols_ * parts_of<S>}; }
    Rows<const double> real_rows() const { return {reals().data(), rows_, cols_ * parts_of<S>}; }

    void reserve(Index capacity) { values_.reserve(capacity); }

    Matrix top(Index count) const { return Matrix(count, cols_, data()); }

    Matrix &operator+=(const Matrix &other) { return add(1, other); }
    Matrix &operator-=(const Matrix &other) { return add(-1, other); }
    Matrix &operator*=(double factor) {
        for (S &value : values_) {
            value *= factor;
        }
        return *this;
    }

    // Adds factor * other.
    Matrix &add(double factor, const Matrix &other) {
        for (Index k = 0; k < size(); ++k) {
            values_[k] += factor * other.values_[k];
        }
        return *this;
    }

    friend Matrix operator+(Matrix a, const Matrix &b) { return std::move(a += b); }
    friend Matrix operator-(Matrix a, const Matrix &b) { return std::move(a -= b); }
    friend Matrix operator*(double factor, Matrix a) { return std::move(a *= factor); }

  private:
    std::size_t real_count() const { return values_.size() * parts_of<S>; }

    Index rows_ = 0;
    Index cols_ = 0;
    std::vector<S> values_;
};

// The conjugate transpose.
template <class S> Matrix<S> adjoint(const Matrix<S> &a) {
    return Matrix<S>::from(a.cols(), a.rows(),
                           [&](Index i, Index j) { return conjugate(a(j, i)); });
}

// diag(factors) * a
template <class S> Matrix<S> scale_rows(const Vector &factors, const Matrix<S> &a) {
    return Matrix<S>::from(a.rows(), a.cols(),
                           [&](Index i, Index j) { return factors[i] * a(i, j); });
}

// The real part of the sum of conj(a) * b over all entries.
template <class S> double dot(const Matrix<S> &a, const Matrix<S> &b) {
    const auto left = a.reals();
    return std::transform_reduce(left.begin(), left.end(), b.reals().begin(), 0.0);
}

// The largest real or imaginary part in size.
template <class S> double max_abs(const Matrix<S> &a) {
    double largest = 0;
    for (const double value : a.reals()) {
        largest = std::max(largest, std::abs(value));
    }
    return largest;
}

inline bool all_finite(std::span<const double> values) {
    return std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); });
}

// From the products E[p p'] of rows p = (Re y, Im y) to E[y y^H]. A real y is its own p.
template <class S> Matrix<S> from_part_products(const Matrix<> &products) {
    if constexpr (is_complex<S>) {
        const Index m = products.rows() / 2;
        const Index n = products.cols() / 2;
        return Matrix<S>::from(m, n, [&](Index i, Index j) {
            return Complex(products(i, j) + products(m + i, n + j),
                           products(m + i, j) - products(i, n + j));
        });
    } else {
        return products;
    }
}

// Sets `out`, which has its shape already, to acting_on_parts of a matrix with these entries.
template <class S> void write_acting_on_parts(const S *entries, Matrix<> &out) {
    const Index rows = out.rows() / parts_of<S>;
    const Index cols = out.cols() / parts_of<S>;
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < cols; ++j) {
            const S entry = entries[i * cols + j];
            out(i, j) = std::real(entry);
            if constexpr (is_complex<S>) {
                out(rows + i, cols + j) = entry.real();
                out(rows + i, j) = entry.imag();
                out(i, cols + j) = -entry.imag();
            }
        }
    }
}

// The real matrix that does to (Re y, Im y) what `a` does to y.
template <class S> Matrix<> acting_on_parts(const Matrix<S> &a) {
    Matrix<> result(parts_of<S> * a.rows(), parts_of<S> * a.cols());
    write_acting_on_parts(a.data(), result);
    return result;
}

} // namespace bss
