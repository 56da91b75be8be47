// Dense algebra, most of it on OpenBLAS and LAPACKE. These lock and allocate: call them between
// passes, from the calling thread. A breakdown throws BSS_ERROR_NUMERICAL.
#pragma once

#include "numerics/matrix.hpp"

namespace bss {

template <class S> Matrix<S> operator*(const Matrix<S> &a, const Matrix<S> &b);

// a * b^H
template <class S> Matrix<S> times_adjoint(const Matrix<S> &a, const Matrix<S> &b);

// a * m * a^H
template <class S> Matrix<S> congruence(const Matrix<S> &a, const Matrix<S> &m) {
    return times_adjoint(a * m, a);
}

// m = adjoint(axes) * diag(values) * axes, with the values falling. Row i of `axes` projects onto
// eigenvector i.
template <class S> struct Spectrum {
    Vector values;
    Matrix<S> axes;
};
template <class S> Spectrum<S> eigen_hermitian(Matrix<S> m);

// The w that makes w * m * w^H the identity, with the eigenvalues of m raised to at least `floor`.
template <class S> Matrix<S> whitening_of(Spectrum<S> m, double floor = 0) {
    for (double &value : m.values) {
        value = 1 / std::sqrt(std::max(value, floor));
    }
    return scale_rows(m.values, m.axes);
}

// The rows v with v * a = lambda * v * b, for Hermitian a and b that need not be definite. In place
// of a complex pair, real matrices get its real and imaginary parts. All are zero if the search
// fails.
template <class S> Matrix<S> generalised_eigenvectors(Matrix<S> a, Matrix<S> b);

// a = left * diag(values) * right, with the values falling and min(rows, cols) of them.
template <class S> struct Singular {
    Matrix<S> left;
    Vector values;
    Matrix<S> right;
};
template <class S> Singular<S> singular_values(Matrix<S> a);

// The x with a * x = b.
template <class S> Matrix<S> solve(Matrix<S> a, Matrix<S> b);

template <class S> Matrix<S> inverse(const Matrix<S> &a) {
    return solve(a, Matrix<S>::identity(a.rows()));
}

// log |det a|, or minus infinity.
template <class S> double log_abs_det(Matrix<S> a);

} // namespace bss
