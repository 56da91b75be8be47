// Non-orthogonal joint diagonalisation of the set. docs/methods/acdc.md has the method.
#include "common/stage.hpp"
#include "acdc/start.hpp"
#include "common/set_prediction.hpp"
#include "common/unit_rows.hpp"
#include "numerics/linalg.hpp"

namespace bss {
namespace {

template <class S> void run(Job &job) {
    const Index n = job.components();
    const Rows<const double> given = job.matrices();
    const bool has_covariance = job.state().covariance != nullptr;
    // The set, a residual of its size, and its products with the diagonals.
    job.require_memory(sizeof(double) * (2.0 * given.count + 3.0 * n) * given.stride);
    Matrix<> set(given.count + (has_covariance ? 1 : 0), given.stride);
    std::copy_n(given.data, given.count * given.stride, set.data());

    const double covariance_weight = job.real("covariance") * dot(set, set) / n;
    if (has_covariance) {
        pack(std::sqrt(covariance_weight) * job.covariance<S>(), set.row(given.count));
    }

    const AcdcLimits limits{job.real("tol"), job.integer("max_iter")};
    DiagonalFit<S> fit = best_start<S>(set, n);
    const AcdcOutcome outcome = acdc(set, fit, limits, [&](Index sweeps) {
        job.progress(static_cast<double>(sweeps) / limits.max_sweeps);
    });

    const Matrix<S> diagonalizer = with_unit_rows(inverse(adjoint(fit.columns)));
    apply_diagonalizer(job, diagonalizer, covariance_weight);
    job.report(outcome.sweeps, outcome.converged, fit.cost);
}

constexpr std::array options{
    real_option("covariance", "10", {1e-3, 1e3},
                "the weight of the covariance, as its sum of squares over that of the set"),
    real_option("tol", "1e-7", {0, 1}, "stop when the unit columns of the mixing matrix move less"),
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
