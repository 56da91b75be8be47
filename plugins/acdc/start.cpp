#include "acdc/start.hpp"

#include "numerics/linalg.hpp"
#include "numerics/packing.hpp"

#include <optional>
#include <random>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

namespace bss {
namespace {

// The rows v with v a = lambda v b, for Hermitian a and b that need not be definite. In place of a
// complex pair, real matrices get its real and imaginary parts. Nothing, if the rows are no basis.
template <class S> std::optional<Matrix<S>> generalised_eigenvectors(Matrix<S> a, Matrix<S> b) {
    const lapack_int n = a.rows();
    const lapack_int room = 64 * n;
    Matrix<S> rows(n, n);
    Matrix<S> values(3, n);
    std::vector<S> work(room);
    lapack_int info = 0;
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
    if (info != 0 || !all_finite(rows.reals()) || !std::isfinite(log_abs_det(rows))) {
        return std::nullopt;
    }
    return rows;
}

} // namespace

// Any two combinations of an exact set are A D A^H and A E A^H, so the rows of A^-1 are their
// generalised eigenvectors. The coefficients are arbitrary but fixed: no structure of the set can
// then make two eigenvalues equal, unless the sources cannot be told apart at all.
template <class S> DiagonalFit<S> best_start(const Matrix<> &set, Index n) {
    constexpr int attempts = 3;
    std::minstd_rand sequence;
    const auto combination = [&](double centre) {
        const auto coefficients = Matrix<>::from(1, set.rows(), [&](Index, Index) {
            return centre + static_cast<double>(sequence()) / std::minstd_rand::max() - 0.5;
        });
        return unpack<S>(n, (coefficients * set).data());
    };

    // A direction that no matrix reaches, as in average-referenced EEG, gets a column of its own,
    // which the sweeps then leave alone. A spare column among the others would make A singular.
    const Matrix<S> one = combination(0);
    const Matrix<S> another = combination(1);
    const Spectrum<S> reach = eigen_hermitian(one * one + another * another);
    const bool full_rank = reach.values.back() > 1e-13 * reach.values.front();
    DiagonalFit<S> best = fit_diagonals(set, reach.axes);

    const double rounding = 1e-28 * n * dot(set, set);
    const auto consider = [&](const Matrix<S> &columns) {
        DiagonalFit<S> fit = fit_diagonals(set, columns);
        if (fit.cost < best.cost - rounding) {
            best = std::move(fit);
        }
    };
    const auto identity = Matrix<S>::identity(n);
    if (full_rank) {
        consider(identity);
    }
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const Matrix<S> varied = combination(0);
        Matrix<S> positive = combination(1); // definite, if the matrices are covariances
        positive.add(full_rank ? 0 : 1e-10 * max_abs(positive), identity);
        if (const auto rows = generalised_eigenvectors(varied, positive)) {
            consider(adjoint(inverse(*rows)));
        }
    }
    return best;
}

template DiagonalFit<double> best_start(const Matrix<> &, Index);
template DiagonalFit<Complex> best_start(const Matrix<> &, Index);

} // namespace bss
