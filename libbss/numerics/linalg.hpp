// Dense algebra on OpenBLAS and LAPACKE. These lock and allocate: call them between passes, from
// the calling thread. A breakdown throws BSS_ERROR_NUMERICAL.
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

// m^(-1/2), for a positive definite m.
template <class S> Matrix<S> inverse_sqrt(const Matrix<S> &m);

// log |det a|, or minus infinity.
template <class S> double log_abs_det(Matrix<S> a);

// The unitary matrix (I - d/2)^-1 (I + d/2), which is exp(d) to second order, for d^H = -d.
template <class S> Matrix<S> cayley(const Matrix<S> &d) {
    const auto identity = Matrix<S>::identity(d.rows());
    return solve(identity - 0.5 * d, identity + 0.5 * d);
}

} // namespace bss
