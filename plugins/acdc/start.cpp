#include "acdc/start.hpp"

#include "numerics/linalg.hpp"
#include "numerics/packing.hpp"

#include <optional>
#include <random>

namespace bss {
namespace {

// The rows v with v a = lambda v b, for Hermitian a and b. Nothing, if the rows are no basis.
template <class S>
std::optional<Matrix<S>> common_eigenvectors(const Matrix<S> &a, const Matrix<S> &b) {
    // If b is definite, whitening it leaves a Hermitian problem, which is several times quicker.
    Spectrum<S> spectrum = eigen_hermitian(b);
    if (spectrum.values.back() > 1e-6 * spectrum.values.front()) {
        const Matrix<S> white = whitening_of(spectrum);
        return eigen_hermitian(congruence(white, a)).axes * white;
    }
    Matrix<S> rows = generalised_eigenvectors(a, b);
    if (!all_finite(rows.reals()) || !std::isfinite(log_abs_det(rows))) {
        return std::nullopt;
    }
    return rows;
}

} // namespace

// Any two combinations of an exact set are A D A^H and A E A^H, so the rows of A^-1 are their
// generalised eigenvectors. The coefficients are arbitrary but fixed: no structure of the set can
// then make two eigenvalues equal, unless the sources cannot be told apart at all.
template <class S> DiagonalFit<S> best_start(const AcdcSet &set, Index n) {
    constexpr int attempts = 3;
    std::minstd_rand sequence;
    const auto combination = [&](double centre) {
        const auto coefficients = Matrix<>::from(1, set.matrices().rows(), [&](Index, Index) {
            return centre + static_cast<double>(sequence()) / std::minstd_rand::max() - 0.5;
        });
        return unpack<S>(n, set.combinations(coefficients).data());
    };

    // A direction that no matrix reaches, as in average-referenced EEG, gets a column of its own,
    // which the sweeps then leave alone. A spare column among the others would make A singular.
    const Matrix<S> one = combination(0);
    const Matrix<S> another = combination(1);
    const Spectrum<S> reach = eigen_hermitian(one * one + another * another);
    const bool full_rank = reach.values.back() > 1e-13 * reach.values.front();
    DiagonalFit<S> best = fit_diagonals(set, reach.axes);

    const double rounding = 1e-28 * n * set.energy();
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
        if (const auto rows = common_eigenvectors(varied, positive)) {
            consider(adjoint(inverse(*rows)));
        }
    }
    return best;
}

template DiagonalFit<double> best_start(const AcdcSet &, Index);
template DiagonalFit<Complex> best_start(const AcdcSet &, Index);

} // namespace bss
