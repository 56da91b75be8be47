// Tells when a caller's set should be whitened before a least-squares fit.
#pragma once

#include "numerics/linalg.hpp"
#include "numerics/packing.hpp"

namespace bss {

template <class S> class CovarianceSet {
  public:
    CovarianceSet(const Matrix<> &set, Index n) : n_(n), set_(set), total_(n, n) {
        for (Index k = 0; k < set.rows(); ++k) {
            total_ += matrix(k);
        }
    }

    // Judges the diagonaliser, with unit rows, that a fit without whitening gave. Whitening is
    // better for covariances whose outputs are correlated, or whose errors grow with their power.
    bool needs_whitening(const Matrix<S> &diagonalizer) const {
        const Matrix<S> outputs = congruence(diagonalizer, total_);
        const double floor = rounding * max_abs(total_);
        const auto powers = Matrix<>::from(n_, n_, [&](Index i, Index j) {
            return (std::abs(outputs(i, i)) + floor) * (std::abs(outputs(j, j)) + floor);
        });
        bool correlated = false;
        for_each_pair([&](Index i, Index j) {
            correlated = correlated || power(outputs(i, j)) > square(0.05) * powers(i, j);
        });
        return (correlated || errors_follow(powers, diagonalizer)) && is_semidefinite();
    }

    // Of the total. A direction that holds only rounding noise is not blown up.
    Matrix<S> whitening() const {
        const Spectrum<S> spectrum = eigen_hermitian(total_);
        return whitening_of(spectrum, rounding * spectrum.values.front());
    }

  private:
    static constexpr double rounding = 1e-6; // of matrices that were computed in float

    Matrix<S> matrix(Index k) const { return unpack<S>(n_, set_.row(k)); }

    template <class Visit> void for_each_pair(Visit visit) const {
        for (Index i = 0; i < n_; ++i) {
            for (Index j = 0; j < i; ++j) {
                visit(i, j);
            }
        }
    }

    // Whether the entries left off the diagonals are clearly likelier with variances in proportion
    // to `powers` than with equal ones, and are more than rounding errors.
    bool errors_follow(const Matrix<> &powers, const Matrix<S> &diagonalizer) const {
        const double pairs = 0.5 * n_ * (n_ - 1);
        double absolute = 0;
        double relative = 0;
        for (Index k = 0; k < set_.rows(); ++k) {
            const Matrix<S> errors = congruence(diagonalizer, matrix(k));
            for_each_pair([&](Index i, Index j) {
                absolute += power(errors(i, j));
                relative += power(errors(i, j)) / powers(i, j);
            });
        }
        double mean_log_power = 0;
        for_each_pair([&](Index i, Index j) { mean_log_power += std::log(powers(i, j)) / pairs; });
        return relative > square(rounding) * pairs &&
               1.05 * relative * std::exp(mean_log_power) < absolute;
    }

    bool is_semidefinite() const {
        for (Index k = 0; k < set_.rows(); ++k) {
            const Vector values = eigen_hermitian(matrix(k)).values;
            if (values.back() < -rounding * values.front()) {
                return false;
            }
        }
        return true;
    }

    Index n_;
    const Matrix<> &set_;
    Matrix<S> total_;
};

} // namespace bss
