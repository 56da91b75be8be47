#include "oforia/moments.hpp"

#include "numerics/linalg.hpp"
#include "oforia/powers.hpp"

namespace bss {
namespace {

static_assert(BSS_TILE_MULTIPLE % batch_length == 0);

// The totals of y^2 over batches scatter more than those of independent samples would, by a ratio
// that cannot pass the batch's length. The second factor undoes that saturation.
double colour_of(const double *sums) {
    const double ratio = sums[scatter] > 0 ? sums[batch_scatter] / sums[scatter] : 1;
    const double bounded = std::clamp(ratio, 1.0, batch_length - 0.1);
    return bounded * (batch_length - 1) / (batch_length - bounded);
}

} // namespace

PairMoments measure_pairs(Job &job, bool with_squares) {
    const Index n = job.components();
    const Matrix<> covariance = job.covariance();
    const auto scaling = Matrix<>::from(
        n, n, [&](Index i, Index j) { return i == j ? 1 / std::sqrt(covariance(i, i)) : 0; });

    const Index products = with_squares ? 2 : 1;
    const Index powers_at = products * n * n;
    const Pass pass{.sums = powers_at + n * power_sums,
                    .scratch_rows = n,
                    .cost = static_cast<double>(powers_at)};
    const Sums sums = job.pass(pass, scaling, [=](const Tile<double> &tile, double *totals) {
        for (Index i = 0; i < n; ++i) {
            add_powers(tile.y[i], tile.weights, tile.length, tile.scratch[i],
                       totals + powers_at + i * power_sums);
        }
        add_products(tile.scratch, tile.y, tile.length, {totals, n, n});
        if (with_squares) {
            for (Index i = 0; i < n; ++i) {
                multiply_elements(tile.y[i], tile.y[i], tile.length, tile.y[i]);
                multiply_elements(tile.y[i], tile.weights, tile.length, tile.scratch[i]);
            }
            add_products(tile.scratch, tile.y, tile.length, {totals + n * n, n, n});
        }
    });

    PairMoments moments{scaling,
                        congruence(scaling, covariance),
                        sums.means(0, n, n),
                        with_squares ? sums.means(n * n, n, n) : Matrix<>(),
                        {}};
    for (Index i = 0; i < n; ++i) {
        const Index at = powers_at + i * power_sums;
        const double fourth = moments.cubes(i, i);
        const double spread =
            sums.mean(at + sixth) - square(fourth) - square(sums.mean(at + third));
        // A binary source has no spread, and its weight must stay finite.
        moments.sources.push_back({fourth - 3, std::max(spread, 1 / job.state().effective_samples),
                                   colour_of(sums.totals.data() + at)});
    }
    return moments;
}

} // namespace bss
