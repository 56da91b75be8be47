#include "numerics/linalg.hpp"

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapacke.h>

// Only LAPACKE's column-major *_work functions are called: the others allocate and print. A
// row-major matrix is its own transpose to them. Sizes fit 32 bits because channels are limited,
// and LAPACK sees no NaN, on which it may print or fail to return.

namespace bss {
namespace {

template <class S> void require_finite(const Matrix<S> &a) {
    if (!all_finite(a.reals())) {
        throw Error(BSS_ERROR_NUMERICAL, "a matrix has NaN or infinite entries");
    }
}

void require_success(lapack_int info, const char *problem) {
    if (info != 0) {
        throw Error(BSS_ERROR_NUMERICAL, problem);
    }
}

// OpenBLAS hands even tiny symmetric products and triangular solves to its threads. That triples
// their time, and leaves those threads spinning on the cores that the next pass wants. Small
// problems therefore take routes that it keeps on one thread.
template <class S> bool is_small(const Matrix<S> &a) { return a.rows() * parts_of<S> <= 64; }
constexpr Index unthreaded_solve_size = 511;

// OpenBLAS 0.3.21's zgemv reads one stride past a vector, and LAPACK hands it the rows of matrices.
template <class S> Matrix<S> with_spare_row(Matrix<S> a) {
    a.reserve(a.size() + a.cols());
    return a;
}

template <class S> Matrix<S> product(const Matrix<S> &a, const Matrix<S> &b, CBLAS_TRANSPOSE form) {
    Matrix<S> c(a.rows(), form == CblasNoTrans ? b.cols() : b.rows());
    if (c.size() == 0 || a.cols() == 0) {
        return c;
    }
    const S one = 1;
    const S zero = 0;
    if constexpr (is_complex<S>) {
        cblas_zgemm(CblasRowMajor, CblasNoTrans, form, c.rows(), c.cols(), a.cols(), &one, a.data(),
                    a.cols(), b.data(), b.cols(), &zero, c.data(), c.cols());
    } else {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, form, c.rows(), c.cols(), a.cols(), one, a.data(),
                    a.cols(), b.data(), b.cols(), zero, c.data(), c.cols());
    }
    return c;
}

// Overwrites a with the LU factors of its transpose; false if it is singular.
template <class S> bool factorise(Matrix<S> &a, std::vector<lapack_int> &pivots) {
    require_finite(a);
    const lapack_int n = a.rows();
    pivots.resize(n);
    if constexpr (is_complex<S>) {
        return LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, n, n, a.data(), n, pivots.data()) == 0;
    } else {
        return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, a.data(), n, pivots.data()) == 0;
    }
}

} // namespace

template <class S> Matrix<S> operator*(const Matrix<S> &a, const Matrix<S> &b) {
    return product(a, b, CblasNoTrans);
}

template <class S> Matrix<S> times_adjoint(const Matrix<S> &a, const Matrix<S> &b) {
    return product(a, b, CblasConjTrans);
}

template <class S> Spectrum<S> eigen_hermitian(Matrix<S> m) {
    require_finite(m);
    m = with_spare_row(std::move(m));
    const lapack_int n = m.rows();
    Vector values(n);
    const lapack_int room = 2 * n * n + 6 * n + 1;
    std::vector<S> work(room + n);
    Vector reals(is_complex<S> ? room : 0);
    std::vector<lapack_int> integers(5 * n + 3);
    const auto call = [&](auto real_driver, auto complex_driver, auto... problem) {
        if constexpr (is_complex<S>) {
            return complex_driver(LAPACK_COL_MAJOR, 'V', 'L', n, problem..., work.data(), room,
                                  reals.data(), room, integers.data(), integers.size());
        } else {
            return real_driver(LAPACK_COL_MAJOR, 'V', 'L', n, problem..., work.data(), room,
                               integers.data(), integers.size());
        }
    };
    lapack_int info = 0;
    if (is_small(m)) {
        // As a band of full width, which is reduced by plane rotations.
        auto band =
            Matrix<S>::from(n, n, [&](Index i, Index d) { return i + d < n ? m(i, i + d) : 0; });
        info = call(LAPACKE_dsbevd_work, LAPACKE_zhbevd_work, n - 1, band.data(), n, values.data(),
                    m.data(), n);
    } else {
        info = call(LAPACKE_dsyevd_work, LAPACKE_zheevd_work, m.data(), n, values.data());
    }
    require_success(info, "an eigendecomposition did not converge");
    std::reverse(values.begin(), values.end());
    return {std::move(values),
            Matrix<S>::from(n, n, [&](Index i, Index j) { return m(n - 1 - i, j); })};
}

template <class S> Singular<S> singular_values(Matrix<S> a) {
    require_finite(a);
    const lapack_int m = a.cols();
    const lapack_int n = a.rows();
    const lapack_int k = std::min(m, n);
    a = with_spare_row(std::move(a));
    Singular<S> result{with_spare_row(Matrix<S>(n, k)), Vector(k), with_spare_row(Matrix<S>(k, m))};
    const lapack_int room = 4 * k * k + 7 * k + 64 * (m + n);
    std::vector<S> work(room + m + n);
    std::vector<lapack_int> integers(8 * k);
    lapack_int info = 0;
    if constexpr (is_complex<S>) {
        Vector reals(k * (5 * k + 2 * std::max(m, n) + 7));
        info = LAPACKE_zgesdd_work(LAPACK_COL_MAJOR, 'S', m, n, a.data(), m, result.values.data(),
                                   result.right.data(), m, result.left.data(), k, work.data(), room,
                                   reals.data(), integers.data());
    } else {
        info = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'S', m, n, a.data(), m, result.values.data(),
                                   result.right.data(), m, result.left.data(), k, work.data(), room,
                                   integers.data());
    }
    require_success(info, "a singular value decomposition did not converge");
    return result;
}

template <class S> Matrix<S> solve(Matrix<S> a, Matrix<S> b) {
    std::vector<lapack_int> pivots;
    require_success(!factorise(a, pivots), "a matrix is singular");
    // With a^T = P L U, the transpose of x is b^T U^-1 L^-1 P^T.
    const Index n = a.rows();
    const Index batch = is_small(a) ? unthreaded_solve_size / n : b.cols();
    const S one = 1;
    for (Index first = 0; first < b.cols(); first += batch) {
        const Index count = std::min(batch, b.cols() - first);
        for (const auto &[triangle, diagonal] :
             {std::pair(CblasUpper, CblasNonUnit), {CblasLower, CblasUnit}}) {
            if constexpr (is_complex<S>) {
                cblas_ztrsm(CblasColMajor, CblasRight, triangle, CblasNoTrans, diagonal, count, n,
                            &one, a.data(), n, b.data() + first, b.cols());
            } else {
                cblas_dtrsm(CblasColMajor, CblasRight, triangle, CblasNoTrans, diagonal, count, n,
                            one, a.data(), n, b.data() + first, b.cols());
            }
        }
    }
    for (Index i = n - 1; i >= 0; --i) {
        if (pivots[i] - 1 != i) {
            std::swap_ranges(b.row(i), b.row(i + 1), b.row(pivots[i] - 1));
        }
    }
    return b;
}

template <class S> Matrix<S> inverse_sqrt(const Matrix<S> &m) {
    auto [values, axes] = eigen_hermitian(m);
    require_success(!(values.back() > 0), "a matrix is not positive definite");
    for (double &value : values) {
        value = 1 / std::sqrt(value);
    }
    return adjoint(axes) * scale_rows(values, axes);
}

template <class S> double log_abs_det(Matrix<S> a) {
    std::vector<lapack_int> pivots;
    factorise(a, pivots);
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) {
        sum += std::log(std::abs(a(i, i)));
    }
    return sum;
}

#define BSS_INSTANTIATE(S)                                                                         \
    template Matrix<S> operator*(const Matrix<S> &, const Matrix<S> &);                            \
    template Matrix<S> times_adjoint(const Matrix<S> &, const Matrix<S> &);                        \
    template Spectrum<S> eigen_hermitian(Matrix<S>);                                               \
    template Singular<S> singular_values(Matrix<S>);                                               \
    template Matrix<S> solve(Matrix<S>, Matrix<S>);                                                \
    template Matrix<S> inverse_sqrt(const Matrix<S> &);                                            \
    template double log_abs_det(Matrix<S>);
BSS_INSTANTIATE(double)
BSS_INSTANTIATE(Complex)

} // namespace bss
