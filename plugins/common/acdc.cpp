#include "common/acdc.hpp"

#include "common/lbfgs.hpp"
#include "common/quadratic_forms.hpp"
#include "common/unitary.hpp"
#include "numerics/row_length.hpp"

#include <limits>
#include <utility>

namespace bss {
namespace {

template <class S> Matrix<S> entrywise(const Matrix<> &a, const Matrix<S> &b) {
    return Matrix<S>::from(a.rows(), a.cols(), [&](Index l, Index m) { return a(l, m) * b(l, m); });
}

template <class S> Matrix<> powers_of(const Matrix<S> &a) {
    return Matrix<>::from(a.rows(), a.cols(), [&](Index l, Index m) { return power(a(l, m)); });
}

// Moves the unit row vector v towards the eigenvector of the algebraically largest eigenvalue of
// the Hermitian map `times`, and returns its Rayleigh quotient. Each step is exact in the plane of
// v and its residual. The old column is a close start, so a few steps replace a decomposition.
template <class S, class Times> double climb_to_top_eigenvector(Matrix<S> &v, Times times) {
    constexpr int max_steps = 2;
    Matrix<S> image = times(v);
    double mu = dot(v, image);
    for (int step = 0; step < max_steps; ++step) {
        Matrix<S> residual = image - mu * v;
        const double coupling = std::sqrt(dot(residual, residual));
        if (!(coupling > 1e-14 * std::abs(mu))) {
            break;
        }
        residual *= 1 / coupling;
        const Matrix<S> residual_image = times(residual);
        const double angle = 0.5 * std::atan2(2 * coupling, mu - dot(residual, residual_image));
        (v *= std::cos(angle)).add(std::sin(angle), residual);
        (image *= std::cos(angle)).add(std::sin(angle), residual_image);
        mu = dot(v, image);
    }
    return mu;
}

// The cost as a function of the columns, at the diagonals of a fit. Columns are held as the rows
// a_l^H, as in the fit.
template <class S> class ColumnCost {
  public:
    ColumnCost(const AcdcSet &set, const DiagonalFit<S> &fit)
        : n_(fit.columns.rows()), a_(fit.columns), gram_(times_adjoint(a_, a_)),
          g_(times_adjoint(fit.lambda, fit.lambda)), packed_q_(set.combinations(fit.lambda)),
          negligible_(1e-12 * max_abs(g_)) {}

    // The AC phase: each column in turn becomes the best one, given the others.
    Matrix<S> swept() const {
        Matrix<S> a = a_;
        Vector squared_length(n_, 1.0);
        for (Index l = 0; l < n_; ++l) {
            if (!(g_(l, l) > negligible_)) {
                continue;
            }
            // v P, for P = Q_l - sum over m != l of G_lm a_m a_m^H, which is never formed.
            const Matrix<S> q = unpack<S>(n_, packed_q_.row(l));
            const auto times_p = [&](const Matrix<S> &v) {
                Matrix<S> overlaps = times_adjoint(v, a);
                for (Index m = 0; m < n_; ++m) {
                    overlaps(0, m) *= m == l ? 0 : g_(l, m) * squared_length[m];
                }
                return v * q - overlaps * a;
            };
            Matrix<S> v(1, n_, a.row(l));
            if (const double mu = climb_to_top_eigenvector(v, times_p); mu > 0) {
                std::copy_n(v.data(), n_, a.row(l));
                squared_length[l] = mu / g_(l, l);
            }
        }
        return a;
    }

    // For a relative step A^H <- (I + E) A^H. Row l of the plain gradient is
    // 4 a_l^H (sum over m of G_lm a_m a_m^H - Q_l).
    Matrix<S> gradient() const {
        return 4.0 * (entrywise(g_, gram_) * gram_ -
                      times_adjoint(times_own_matrices(a_, packed_q_.real_rows()), a_));
    }

    // Roughly applies the inverse of the Gauss-Newton Hessian, by conjugate gradients. A product
    // with it does not touch the set, so several cost less than one move.
    Matrix<S> precondition(Matrix<S> residual) const {
        constexpr Index most_steps = 12;
        const Matrix<> h_inverse = inverse(powers_of(gram_));
        Matrix<S> solution(n_, n_);
        Matrix<S> direction = solve_pairs(residual);
        double left = dot(residual, direction);
        const double enough = 0.01 * left;
        for (Index step = 0; step < most_steps && left > enough; ++step) {
            const Matrix<S> image = hessian_times(direction, h_inverse);
            const double length = left / dot(direction, image);
            if (!(length > 0 && std::isfinite(length))) {
                break;
            }
            solution.add(length, direction);
            const Matrix<S> next = solve_pairs(residual.add(-length, image));
            const double before = std::exchange(left, dot(residual, next));
            direction = next + (left / before) * std::move(direction);
        }
        return solution;
    }

  private:
    // With the diagonals following the step, as the DC phase makes them.
    Matrix<S> hessian_times(const Matrix<S> &step, const Matrix<> &h_inverse) const {
        const Matrix<S> f = step * gram_;
        const auto pull = Matrix<>::from(
            n_, n_, [&](Index l, Index m) { return 2 * std::real(gram_(m, l) * f(l, m)); });
        const Matrix<S> inner = entrywise(g_, gram_) * step + entrywise(g_, adjoint(f)) -
                                entrywise(g_ * pull * h_inverse, gram_);
        return 4.0 * (inner * gram_);
    }

    // Applies the inverse of the Hessian that orthogonal columns would have: for each pair of them,
    // 4 [G_ll, G_lm; G_lm, G_mm]. A sweep crawls where that block is nearly singular.
    Matrix<S> solve_pairs(const Matrix<S> &slopes) const {
        return Matrix<S>::from(n_, n_, [&](Index l, Index m) -> S {
            const double own = g_(l, l) + negligible_;
            const double other = g_(m, m) + negligible_;
            const double determinant = own * other - square(g_(l, m));
            if (l == m || g_(l, l) <= negligible_ || !(determinant > 0)) {
                return 0;
            }
            return (other * slopes(l, m) - g_(l, m) * conjugate(slopes(m, l))) / (4 * determinant);
        });
    }

    Index n_;
    Matrix<S> a_;
    Matrix<S> gram_;
    Matrix<> g_;        // G_lm, the sum over k of lambda_lk lambda_mk
    Matrix<> packed_q_; // row l is Q_l, the sum over k of lambda_lk M_k
    double negligible_;
};

// Two kinds of move, each taken only if the cost falls.
template <class S> class Descent {
  public:
    Descent(const AcdcSet &set, DiagonalFit<S> &fit)
        : set_(set), fit_(fit), cost_(set, fit), gradient_(cost_.gradient()) {}

    void sweep() {
        const Matrix<S> swept = cost_.swept();
        const Matrix<S> change =
            adjoint(solve(adjoint(fit_.columns), adjoint(swept - fit_.columns)));
        move_to(swept, change);
    }

    // An L-BFGS step, from the curvature that moves of both kinds have met.
    void extrapolate() {
        constexpr double longest = 0.5;
        Matrix<S> step = memory_.direction(
            gradient_, [&](const Matrix<S> &slope) { return cost_.precondition(slope); });
        step *= longest / std::max(longest, max_abs(step));
        for (const double fraction : {1.0, 0.25, 0.0625}) {
            // A true rotation, since the cost of losing orthogonality can dwarf all else.
            const Matrix<S> turn = (fraction / 2) * (step - adjoint(step));
            const Matrix<S> stretch = Matrix<S>::identity(step.rows()) + fraction * step - turn;
            if (move_to(rotation_by(turn) * stretch * fit_.columns, fraction * step)) {
                return;
            }
        }
        memory_.clear();
    }

  private:
    bool move_to(const Matrix<S> &columns, Matrix<S> step) {
        DiagonalFit<S> candidate = fit_diagonals(set_, columns);
        if (!(candidate.cost < fit_.cost)) {
            return false;
        }
        fit_ = std::move(candidate);
        cost_ = ColumnCost<S>(set_, fit_);
        const Matrix<S> before = std::exchange(gradient_, cost_.gradient());
        memory_.remember(std::move(step), gradient_ - before);
        return true;
    }

    const AcdcSet &set_;
    DiagonalFit<S> &fit_;
    ColumnCost<S> cost_;
    Matrix<S> gradient_;
    Lbfgs<S> memory_{16};
};

} // namespace

AcdcSet::AcdcSet(Job &job, Matrix<> matrices)
    : job_(job), matrices_(std::move(matrices)),
      padded_(Table::copy_of(job, matrices_.real_rows(), matrices_.cols())),
      energy_(dot(matrices_, matrices_)) {}

template <class S> Matrix<> AcdcSet::forms(const Matrix<S> &m) const {
    const Table terms(job_, m.rows(), matrices_.cols());
    write_outer_products(m, terms.rows());
    Table forms(job_, m.rows(), matrices_.rows());
    forms.set_product(job_, terms, padded_);
    return Matrix<>::from(m.rows(), matrices_.rows(),
                          [&](Index l, Index k) { return forms[l][k]; });
}

// In strips of columns, each of which stays in the cache for all the rows.
Matrix<> AcdcSet::combinations(const Matrix<> &coefficients) const {
    constexpr Index band = 12;
    const Index strip =
        round_up(std::max(16'000 / matrices_.rows(), 200'000 / coefficients.size()) + 1, 32);
    Matrix<> sums(coefficients.rows(), matrices_.cols());
    job_.parallel(ceil_div(sums.cols(), strip), [&](Index task) {
        const Index start = task * strip;
        for (Index first = 0; first < sums.rows(); first += band) {
            const Index rows = std::min(band, sums.rows() - first);
            multiply(coefficients.real_rows().slice(first, rows), padded_.rows().shifted(start),
                     std::min(strip, sums.cols() - start),
                     sums.real_rows().slice(first, rows).shifted(start));
        }
    });
    return sums;
}

template <class S> DiagonalFit<S> fit_diagonals(const AcdcSet &set, Matrix<S> columns) {
    columns = with_unit_rows(std::move(columns));
    const Matrix<> h = powers_of(times_adjoint(columns, columns));
    if (!all_finite(h.reals()) || !std::isfinite(log_abs_det(h))) {
        return {std::move(columns), {}, std::numeric_limits<double>::infinity()};
    }
    const Matrix<> d = set.forms(columns);
    Matrix<> lambda = solve(h, d);

    double cost = set.energy() + dot(lambda, h * lambda - 2.0 * d);
    if (cost < 1e-5 * dot(lambda, lambda)) {
        // Too much has cancelled, so it takes the residual itself.
        const Matrix<> residual = adjoint(lambda) * outer_products(columns) - set.matrices();
        cost = dot(residual, residual);
    }
    return {std::move(columns), std::move(lambda), cost};
}

template <class S>
AcdcOutcome acdc(const AcdcSet &set, DiagonalFit<S> &fit, AcdcLimits limits,
                 const std::function<bool(Index)> &proceed) {
    Descent<S> descent(set, fit);
    for (Index sweep = 1; sweep <= limits.max_sweeps; ++sweep) {
        if (proceed && !proceed(sweep - 1)) {
            return {sweep - 1, false};
        }
        const Matrix<S> before = fit.columns;
        const double cost_before = fit.cost;
        descent.sweep();
        descent.extrapolate();
        if (max_abs(fit.columns - before) <= limits.tolerance ||
            fit.cost >= (1 - limits.tolerance) * cost_before) {
            return {sweep, true};
        }
    }
    return {limits.max_sweeps, false};
}

template DiagonalFit<double> fit_diagonals(const AcdcSet &, Matrix<double>);
template DiagonalFit<Complex> fit_diagonals(const AcdcSet &, Matrix<Complex>);
template AcdcOutcome acdc(const AcdcSet &, DiagonalFit<double> &, AcdcLimits,
                          const std::function<bool(Index)> &);
template AcdcOutcome acdc(const AcdcSet &, DiagonalFit<Complex> &, AcdcLimits,
                          const std::function<bool(Index)> &);

} // namespace bss
