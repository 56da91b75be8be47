#include "numerics/linalg.hpp"

#include "numerics/blas_turn.hpp"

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
template <class S> bool is_small(const Matrix<S> &a) { return a.rows() * parts_of<S> <= 160; }
constexpr Index unthreaded_solve_size = 511;
constexpr Index unthreaded_product_rows = 64;
constexpr Index unthreaded_general_size = 1024;

// OpenBLAS 0.3.21's zgemv reads one stride past a vector, and LAPACK hands it the rows of matrices.
template <class S> Matrix<S> with_spare_row(Matrix<S> a) {
    a.reserve(a.size() + a.cols());
    return a;
}

// Past this many multiply-adds, a product repays OpenBLAS's packing and the waking of its threads.
template <class S> bool suits_blas(const Matrix<S> &a, Index cols) {
    return a.size() * cols * parts_of<S> * parts_of<S> > 1 << 25;
}

template <class S>
Matrix<S> blas_product(const Matrix<S> &a, const Matrix<S> &b, CBLAS_TRANSPOSE form) {
    Matrix<S> c(a.rows(), form == CblasNoTrans ? b.cols() : b.rows());
    const S one = 1;
    const S zero = 0;
    const BlasTurn turn(true);
    if constexpr (is_complex<S>) {
        cblas_zgemm(CblasRowMajor, CblasNoTrans, form, c.rows(), c.cols(), a.cols(), &one, a.data(),
                    a.cols(), b.data(), b.cols(), &zero, c.data(), c.cols());
    } else {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, form, c.rows(), c.cols(), a.cols(), one, a.data(),
                    a.cols(), b.data(), b.cols(), zero, c.data(), c.cols());
    }
    return c;
}

// What the real and the imaginary part of a left factor's entry each multiply: b_k, then i b_k.
const Matrix<> &for_each_part(const Matrix<> &b) { return b; }
Matrix<Complex> for_each_part(const Matrix<Complex> &b) {
    return Matrix<Complex>::from(2 * b.rows(), b.cols(), [&](Index k, Index j) {
        const Complex entry = b(k / 2, j);
        return k % 2 == 0 ? entry : Complex(-entry.imag(), entry.real());
    });
}

// Overwrites a with the LU factors of its transpose; false if it is singular.
template <class S> bool factorise(Matrix<S> &a, std::vector<lapack_int> &pivots) {
    require_finite(a);
    const lapack_int n = a.rows();
    pivots.resize(n);
    const BlasTurn turn(!is_small(a));
    const auto call = [&](auto unblocked, auto blocked) {
        return (is_small(a) ? unblocked : blocked)(LAPACK_COL_MAJOR, n, n, a.data(), n,
                                                   pivots.data());
    };
    if constexpr (is_complex<S>) {
        return call(LAPACKE_zgetf2_work, LAPACKE_zgetrf_work) == 0;
    } else {
        return call(LAPACKE_dgetf2_work, LAPACKE_dgetrf_work) == 0;
    }
}

constexpr const char *no_spectrum = "an eigendecomposition did not converge";

// The next three leave the eigenvalues rising.
Spectrum<double> eigen_tridiagonal(Vector diagonal, Vector beside) {
    const lapack_int n = std::ssize(diagonal);
    Spectrum<double> result{diagonal, Matrix<>(n, n)};
    Vector work(n * n + 20 * n);
    std::vector<lapack_int> integers(10 * n);
    std::vector<lapack_int> supports(2 * n);
    lapack_int found = 0;
    require_success(n <= unthreaded_product_rows
                        ? LAPACKE_dstevd_work(LAPACK_COL_MAJOR, 'V', n, result.values.data(),
                                              beside.data(), result.axes.data(), n, work.data(),
                                              work.size(), integers.data(), integers.size())
                        : LAPACKE_dstevr_work(LAPACK_COL_MAJOR, 'V', 'A', n, diagonal.data(),
                                              beside.data(), 0, 0, 0, 0, 0, &found,
                                              result.values.data(), result.axes.data(), n,
                                              supports.data(), work.data(), work.size(),
                                              integers.data(), integers.size()),
                    no_spectrum);
    return result;
}

// As a band of full width, which is reduced by plane rotations.
template <class S> Spectrum<S> eigen_small(const Matrix<S> &m) {
    const lapack_int n = m.rows();
    auto band =
        Matrix<S>::from(n, n, [&](Index i, Index d) { return i + d < n ? m(i, i + d) : 0; });
    Vector diagonal(n);
    Vector beside(n);
    Matrix<S> basis(n, n);
    std::vector<S> work(n);
    const auto call = [&](auto driver) {
        return driver(LAPACK_COL_MAJOR, 'V', 'L', n, n - 1, band.data(), n, diagonal.data(),
                      beside.data(), basis.data(), n, work.data());
    };
    if constexpr (is_complex<S>) {
        require_success(call(LAPACKE_zhbtrd_work), no_spectrum);
    } else {
        require_success(call(LAPACKE_dsbtrd_work), no_spectrum);
    }
    Spectrum<double> inner = eigen_tridiagonal(std::move(diagonal), std::move(beside));
    Spectrum<S> result{std::move(inner.values), Matrix<S>(n, n)};
    multiply(inner.axes.real_rows(), basis.real_rows(), n * parts_of<S>, result.axes.real_rows());
    return result;
}

template <class S> Spectrum<S> eigen_large(Matrix<S> m) {
    m = with_spare_row(std::move(m));
    const lapack_int n = m.rows();
    Vector values(n);
    const lapack_int room = 2 * n * n + 6 * n + 1;
    std::vector<S> work(room + n);
    std::vector<lapack_int> integers(5 * n + 3);
    if constexpr (is_complex<S>) {
        Vector reals(room);
        require_success(LAPACKE_zheevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, m.data(), n,
                                            values.data(), work.data(), room, reals.data(), room,
                                            integers.data(), integers.size()),
                        no_spectrum);
    } else {
        require_success(LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, m.data(), n,
                                            values.data(), work.data(), room, integers.data(),
                                            integers.size()),
                        no_spectrum);
    }
    return {std::move(values), std::move(m)};
}

} // namespace

template <class S> Matrix<S> operator*(const Matrix<S> &a, const Matrix<S> &b) {
    if (suits_blas(a, b.cols())) {
        return blas_product(a, b, CblasNoTrans);
    }
    Matrix<S> c(a.rows(), b.cols());
    multiply(a.real_rows(), for_each_part(b).real_rows(), b.cols() * parts_of<S>, c.real_rows());
    return c;
}

template <class S> Matrix<S> times_adjoint(const Matrix<S> &a, const Matrix<S> &b) {
    if (suits_blas(a, b.rows())) {
        return blas_product(a, b, CblasConjTrans);
    }
    const Index whole = a.cols() / length_multiple * length_multiple;
    if (is_complex<S> || whole == 0) {
        return a * adjoint(b);
    }
    // Long rows are multiplied as they lie, and only their ragged ends are transposed.
    const auto ends = [whole](const Matrix<S> &m) {
        return Matrix<S>::from(m.rows(), m.cols() - whole,
                               [&](Index i, Index j) { return m(i, whole + j); });
    };
    Matrix<S> c = ends(a) * adjoint(ends(b));
    add_products(a.real_rows(), b.real_rows(), whole, c.real_rows());
    return c;
}

template <class S> Spectrum<S> eigen_hermitian(Matrix<S> m) {
    require_finite(m);
    const Index n = m.rows();
    const BlasTurn turn(!is_small(m));
    const Spectrum<S> rising = is_small(m) ? eigen_small(m) : eigen_large(std::move(m));
    return {Vector(rising.values.rbegin(), rising.values.rend()),
            Matrix<S>::from(n, n, [&](Index i, Index j) { return rising.axes(n - 1 - i, j); })};
}

template <class S> Matrix<S> generalised_eigenvectors(Matrix<S> a, Matrix<S> b) {
    require_finite(a);
    require_finite(b);
    a = with_spare_row(std::move(a));
    b = with_spare_row(std::move(b));
    const lapack_int n = a.rows();
    const lapack_int room = 64 * n;
    Matrix<S> rows(n, n);
    Matrix<S> values(3, n);
    std::vector<S> work(room + n);
    lapack_int info = 0;
    const BlasTurn turn(a.size() > unthreaded_general_size);
    if constexpr (is_complex<S>) {
        Vector reals(room);
        info = LAPACKE_zggev_work(LAPACK_COL_MAJOR, 'N', 'V', n, a.data(), n, b.data(), n,
                                  values.row(0), values.row(1), nullptr, 1, rows.data(), n,
                                  work.data(), room, reals.data());
    } else {
        info = LAPACKE_dggev_work(LAPACK_COL_MAJOR, 'N', 'V', n, a.data(), n, b.data(), n,
                                  values.row(0), values.row(1), values.row(2), nullptr, 1,
                                  rows.data(), n, work.data(), room);
    }
    return info == 0 ? rows : Matrix<S>(n, n);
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
    const BlasTurn turn(a.size() > unthreaded_general_size);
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
    const BlasTurn turn(!is_small(a));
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
    template Matrix<S> generalised_eigenvectors(Matrix<S>, Matrix<S>);                             \
    template Singular<S> singular_values(Matrix<S>);                                               \
    template Matrix<S> solve(Matrix<S>, Matrix<S>);                                                \
    template double log_abs_det(Matrix<S>);
BSS_INSTANTIATE(double)
BSS_INSTANTIATE(Complex)

} // namespace bss
