// Non-orthogonal joint diagonalisation of the set. docs/methods/acdc.md has the method.
#include "common/stage.hpp"
#include "acdc/covariance_set.hpp"
#include "acdc/start.hpp"
#include "common/saddles.hpp"
#include "common/set_prediction.hpp"
#include "numerics/linalg.hpp"
#include "numerics/row_length.hpp"

namespace bss {
namespace {

template <class S> struct Solution {
    Matrix<S> diagonalizer;
    AcdcOutcome outcome;
    double cost;
    double covariance_weight = 0;
};

template <class S> Matrix<S> diagonalizer_of(const DiagonalFit<S> &fit) {
    return with_unit_rows(inverse(adjoint(fit.columns)));
}

// Gives up once give_up(fit, sweeps done) is true.
template <class S, class GiveUp>
Solution<S> solve_set(Job &job, const AcdcSet &set, GiveUp give_up) {
    const AcdcLimits limits{job.real("tol"), job.integer("max_iter")};
    DiagonalFit<S> fit = best_start<S>(set, job.components());
    const auto descend = [&](DiagonalFit<S> &from) {
        return acdc(set, from, limits, [&](Index sweeps) {
            job.progress(static_cast<double>(sweeps) / limits.max_sweeps);
            return !give_up(from, sweeps);
        });
    };
    AcdcOutcome outcome = descend(fit);
    // A start that is at rest already, but no exact fit, may be a saddle.
    if (outcome.converged && outcome.sweeps == 1 && fit.cost > 1e-9 * set.energy()) {
        DiagonalFit<S> nudged = fit_diagonals(set, fit.columns + nudge<S>(job.components()));
        if (const AcdcOutcome second = descend(nudged); nudged.cost < (1 - 1e-6) * fit.cost) {
            fit = std::move(nudged);
            outcome = second;
        }
    }
    // Huge terms that cancel: columns are merging, towards a least cost that no A attains.
    outcome.converged = outcome.converged && dot(fit.lambda, fit.lambda) <= 1e4 * set.energy();
    return {diagonalizer_of(fit), outcome, fit.cost};
}

// For white outputs. Their covariance joins the set, which may show nothing of a Gaussian source.
template <class S> Solution<S> solve_white(Job &job, Rows<const double> given) {
    const Index n = job.components();
    Matrix<> set(given.count + 1, given.stride);
    std::copy_n(given.data, given.count * given.stride, set.data());
    const double weight = job.real("covariance") * dot(set, set) / n;
    pack(std::sqrt(weight) * Matrix<S>::identity(n), set.row(given.count));

    Solution<S> solution =
        solve_set<S>(job, {job, std::move(set)}, [](const auto &, Index) { return false; });
    solution.covariance_weight = weight;
    return solution;
}

// For the caller's own matrices. Plain least squares is best if their errors are additive. On
// measured covariances it spends the columns on the strongest directions, and A may even tend to a
// singular matrix. A few sweeps show which case it is.
template <class S> Solution<S> solve_given(Job &job, Rows<const double> given) {
    const Index n = job.components();
    Matrix<> set(given.count, given.stride, given.data);
    const CovarianceSet<S> covariances(set, n);
    Index next_check = 10;
    bool gave_up = false;
    Solution<S> plain = solve_set<S>(job, {job, set}, [&](const DiagonalFit<S> &fit, Index sweeps) {
        if (sweeps == next_check) {
            next_check *= 3;
            gave_up = covariances.needs_whitening(diagonalizer_of(fit));
        }
        return gave_up;
    });
    if (!gave_up && !(plain.outcome.converged && covariances.needs_whitening(plain.diagonalizer))) {
        return plain;
    }

    const Matrix<S> whitening = covariances.whitening();
    for (Index k = 0; k < set.rows(); ++k) {
        pack(congruence(whitening, unpack<S>(n, set.row(k))), set.row(k));
    }
    Solution<S> white = solve_white<S>(job, {set.data(), set.rows(), set.cols()});
    white.diagonalizer = with_unit_rows(white.diagonalizer * whitening);
    return white;
}

template <class S> void run(Job &job) {
    const Rows<const double> set = job.matrices();
    // Copies of the set, its model, and its products with the diagonals.
    job.require_memory(sizeof(double) * 4.0 * (set.count + job.components()) * set.stride);
    const bool has_samples = job.state().covariance != nullptr;
    const Solution<S> found = has_samples ? solve_white<S>(job, set) : solve_given<S>(job, set);
    apply_diagonalizer(job, found.diagonalizer, found.covariance_weight);
    job.report(found.outcome.sweeps, found.outcome.converged, found.cost);
}

constexpr std::array options{
    real_option("covariance", "10", {1, 1e3},
                "the weight of the covariance, as its sum of squares over that of the set"),
    real_option("tol", "1e-7", {0, 1},
                "stop when the unit columns of the mixing matrix move less, or the cost falls by a "
                "smaller part"),
    max_iter_option("2000"),
};

const Stage stage({
    .name = "acdc",
    .help = "Diagonalises the set by least squares, without requiring uncorrelated outputs",
    .needs = BSS_WHITE | BSS_MATRICES,
    .provides = BSS_SEPARATED,
    .options = options,
    .run = run<double>,
    .run_complex = run<Complex>,
});

} // namespace
} // namespace bss
