#include "score/evidence.hpp"

#include "common/significance.hpp"

#include <utility>

namespace bss {

// Such samples are not independent, so the error of the gradient is measured, from its scatter over
// batches of consecutive samples.
Matrix<> pairs_still_mixed(Job &job, const Matrix<> &b, std::span<const ScoreFunction> scores) {
    constexpr double standard_errors = 4;
    const Index n = b.rows();
    const Index batch = round_up(job.state().samples / 32 + 1, BSS_TILE_MULTIPLE);
    const auto kernel = [&](const Tile<float> &tile, double *sums) {
        double *totals = sums;
        double *squares = sums + n * n;
        double *in_batch = sums + 2 * n * n;
        double &batches = sums[3 * n * n];
        for (Index i = 0; i < n; ++i) {
            apply_score(scores[i], tile.y[i], tile.weights, tile.length, tile.scratch[i]);
        }
        for (Index t = 0; t < tile.length; t += batch, ++batches) {
            add_products(tile.scratch.shifted(t), tile.y.shifted(t),
                         std::min(batch, tile.length - t), {in_batch, n, n});
            for (Index k = 0; k < n * n; ++k) {
                totals[k] += in_batch[k];
                squares[k] += square(std::exchange(in_batch[k], 0));
            }
        }
    };
    const Sums sums = job.pass<float>({.sums = 3 * n * n + 1,
                                       .flags = BSS_PASS_REVISIT,
                                       .scratch_rows = n,
                                       .cost = static_cast<double>(n * (n + 24))},
                                      b, kernel);

    const double samples = job.state().effective_samples;
    const double batches = sums.totals.back();
    const double *earlier = job.state().interference;
    const auto proves_mixed = [&](Index i, Index j) {
        const double gradient = sums.mean(i * n + j);
        const double scatter =
            sums.mean(n * n + i * n + j) / sums.weight - square(gradient) / batches;
        // How many independent samples would give that scatter.
        const double own = scores[i].information;
        const double other = scores[j].information;
        const double equivalent = std::min(samples, (1 + own) / std::max(scatter, 1e-300));
        const double information = own + other + own * other;
        // Half-way between two sources there is no gradient, but the earlier stage may own up.
        const double admitted = earlier != nullptr ? std::min(earlier[i], earlier[j]) : 0;
        return is_significant(information, equivalent, 2) &&
               std::max(square(gradient) / (1 + own), admitted * information / (1 + other) / 10) *
                       equivalent >
                   square(standard_errors);
    };
    return Matrix<>::from(n, n, [&](Index i, Index j) {
        return i != j && (proves_mixed(i, j) || proves_mixed(j, i)) ? 1.0 : 0.0;
    });
}

} // namespace bss
