#include "common/acdc.hpp"

#include "common/anderson.hpp"
#include "common/unit_rows.hpp"

#include <limits>

namespace bss {
namespace {

constexpr std::size_t remembered_sweeps = 12;

// a^H b
template <class S> S inner(const S *a, const S *b, Index n) {
    S sum = 0;
    for (Index i = 0; i < n; ++i) {
        sum += conjugate(a[i]) * b[i];
    }
    return sum;
}

// Moves the unit row vector v towards the eigenvector of the algebraically largest eigenvalue of
// the Hermitian map `times`, and returns its Rayleigh quotient. Each step is exact in the plane of
// v and its residual. The old column is a close start, so a few steps replace a decomposition.
template <class S, class Times> double climb_to_top_eigenvector(Matrix<S> &v, Times times) {
    constexpr int max_steps = 4;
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

// The AC phase: each column in turn becomes the best one for the others and the diagonals.
template <class S> Matrix<S> improve_columns(const Matrix<> &set, const DiagonalFit<S> &fit) {
    const Index n = fit.columns.rows();
    const Matrix<> g = times_adjoint(fit.lambda, fit.lambda);
    const Matrix<> packed_q = fit.lambda * set;
    const double negligible = 1e-24 * max_abs(g);

    Matrix<S> a = fit.columns;
    Vector squared_length(n, 1.0);
    for (Index l = 0; l < n; ++l) {
        if (!(g(l, l) > negligible)) {
            continue;
        }
        // P = Q_l - sum over m != l of G_lm a_m a_m^H, applied without forming it.
        const Matrix<S> q = unpack<S>(n, packed_q.row(l));
        const auto times_p = [&](const Matrix<S> &v) {
            Matrix<S> image(1, n);
            for (Index m = 0; m < n; ++m) {
                const double weight = m == l ? 0 : g(l, m) * squared_length[m];
                const S overlap = weight * inner(a.row(m), v.data(), n);
                for (Index i = 0; i < n; ++i) {
                    image(0, i) += v(0, m) * q(m, i) - overlap * a(m, i);
                }
            }
            return image;
        };
        Matrix<S> v(1, n, a.row(l));
        const double mu = climb_to_top_eigenvector(v, times_p);
        if (mu > 0) {
            std::copy_n(v.data(), n, a.row(l));
            squared_length[l] = mu / g(l, l);
        }
    }
    return a;
}

} // namespace

template <class S> DiagonalFit<S> fit_diagonals(const Matrix<> &set, Matrix<S> columns) {
    const Index n = columns.rows();
    columns = with_unit_rows(std::move(columns));
    const Matrix<S> gram = times_adjoint(columns, columns);
    const auto h = Matrix<>::from(n, n, [&](Index l, Index m) { return power(gram(l, m)); });
    if (!all_finite(h.reals()) || !std::isfinite(log_abs_det(h))) {
        return {std::move(columns), {}, std::numeric_limits<double>::infinity()};
    }
    const Matrix<> terms = outer_products(columns);
    Matrix<> lambda = solve(h, times_adjoint(terms, set));

    // From the residual itself: the shorter formula loses a small cost to cancellation.
    const Matrix<> residual = adjoint(lambda) * terms - set;
    return {std::move(columns), std::move(lambda), dot(residual, residual)};
}

template <class S>
AcdcOutcome acdc(const Matrix<> &set, DiagonalFit<S> &fit, AcdcLimits limits,
                 const std::function<void(Index)> &before_sweep) {
    const auto accept_if_better = [&](const Matrix<S> &columns) {
        DiagonalFit<S> candidate = fit_diagonals(set, columns);
        const bool better = candidate.cost < fit.cost;
        if (better) {
            fit = std::move(candidate);
        }
        return better;
    };
    Anderson<S> anderson(remembered_sweeps);
    for (Index sweep = 1; sweep <= limits.max_sweeps; ++sweep) {
        if (before_sweep) {
            before_sweep(sweep - 1);
        }
        const Matrix<S> before = fit.columns;
        const Matrix<S> swept = improve_columns(set, fit);
        const auto guess = anderson.extrapolate(before, swept);
        if (guess && accept_if_better(*guess)) {
            // Only this step measures the distance left: a plain sweep may crawl.
            if (max_abs(fit.columns - before) < limits.tolerance) {
                return {sweep, true};
            }
        } else if (!accept_if_better(swept)) {
            return {sweep, true}; // a sweep cannot raise the cost, so only rounding is left
        }
    }
    return {limits.max_sweeps, false};
}

template DiagonalFit<double> fit_diagonals(const Matrix<> &, Matrix<double>);
template DiagonalFit<Complex> fit_diagonals(const Matrix<> &, Matrix<Complex>);
template AcdcOutcome acdc(const Matrix<> &, DiagonalFit<double> &, AcdcLimits,
                          const std::function<void(Index)> &);
template AcdcOutcome acdc(const Matrix<> &, DiagonalFit<Complex> &, AcdcLimits,
                          const std::function<void(Index)> &);

} // namespace bss
