#include "score/mixed_pairs.hpp"

#include "common/saddles.hpp"
#include "common/subsample.hpp"
#include "score/likelihood.hpp"

namespace bss {
namespace {

constexpr Index most_rounds = 40;
constexpr double very_spiky = 10; // as the sum of two kurtoses

// The third and fourth moments of the outputs b * y, on a subsample.
class Shapes {
  public:
    Shapes(Job &job, const Matrix<> &b, Sampling sampling) : n_(b.rows()) {
        const auto kernel = [n = n_, sampling](const Tile<float> &tile, double *sums) {
            const Rows<double> table{sums + 1, 2 * n + 2, n};
            float *weights = tile.scratch[n];
            std::copy_n(tile.weights, tile.length, weights);
            sums[0] += sampling.mutes_idle ? mute_idle(tile, weights) : 0;
            for (Index i = 0; i < n; ++i) {
                multiply_elements(tile.y[i], weights, tile.length, tile.scratch[i]);
                multiply_elements(tile.scratch[i], tile.y[i], tile.length, tile.scratch[i]);
            }
            add_products(tile.scratch, tile.y, tile.length, table);
            for (Index i = 0; i < n; ++i) {
                multiply_elements(tile.y[i], tile.y[i], tile.length, tile.y[i]);
            }
            add_products(tile.scratch.slice(0, n), tile.y, tile.length, table.slice(n + 2, n),
                         Part::lower);
            add_products(tile.scratch.slice(n, 1), tile.y, tile.length, table.slice(n + 1, 1));
        };
        const Pass pass{.sums = 1 + (2 * n_ + 2) * n_,
                        .flags = BSS_PASS_REVISIT,
                        .scratch_rows = n_ + 1,
                        .subsample = sampling.stride,
                        .cost = static_cast<double>(n_ * (2 * n_ + 8))};
        Sums sums = job.pass<float>(pass, b, kernel);
        sums.weight = sampling.mutes_idle ? sums.totals[0] : sums.weight;
        means_ = sums.means(1, 2 * n_ + 2, n_);
    }

    // E[y_i^2 y_j] and E[y_i^2 y_j^2], at the subsample's unit variances.
    double third(Index i, Index j) const {
        return (means_(i, j) / variance(i) - (i == j ? 3 : 1) * means_(n_, j)) /
               std::sqrt(variance(j));
    }
    double fourth(Index i, Index j) const {
        return means_(n_ + 2 + std::max(i, j), std::min(i, j)) / (variance(i) * variance(j));
    }
    double kurtosis(Index i) const { return fourth(i, i) - 3; }
    double contrast(Index i) const { return square(third(i, i)) + square(kurtosis(i)); }

  private:
    double variance(Index i) const { return means_(n_ + 1, i); }

    Index n_;
    Matrix<> means_; // in rows: of y_i^2 y_j, y_j, y_j^2 and y_i^2 y_j^2
};

// A turn that is worth a trial, unless its gain in contrast is zero.
struct Proposal {
    double angle = 0;
    double gain = 0;
};

// The sum of two outputs' squared skewnesses is a constant plus a sinusoid of four times the angle.
Proposal by_skewness(const Shapes &shapes, double samples, Index i, Index j) {
    const double iii = shapes.third(i, i), iij = shapes.third(i, j);
    const double jjj = shapes.third(j, j), ijj = shapes.third(j, i);
    if (samples * (square(iij) / shapes.fourth(i, i) + square(ijj) / shapes.fourth(j, j)) < 40) {
        return {}; // a chi-squared that chance can give
    }
    const double before = square(iii) + square(jjj);
    const double half_way = (square(iii + 3 * ijj) + square(jjj + 3 * iij)) / 4;
    const double cosine = (before - half_way) / 2;
    const double sine = 1.5 * (iii * iij - jjj * ijj);
    const double gain = std::hypot(sine, cosine) - cosine;

    // Fixed contrasts do see very spiky sources, and those spikier than their skewness implies.
    const bool has_light_tails =
        shapes.kurtosis(i) + shapes.kurtosis(j) < std::min(very_spiky, 1.3 * (before + gain) + 0.2);
    return {std::atan2(sine, cosine) / 4, has_light_tails ? gain : 0};
}

// Half-way between two sources, the outputs' kurtoses equal their cross-cumulant. Where sources
// only swell and fade together, it is at most a third of them.
Proposal by_kurtosis(const Shapes &shapes, double samples, Index i, Index j) {
    const double cross = shapes.fourth(i, j) - 1;
    const double mean = (shapes.kurtosis(i) + shapes.kurtosis(j)) / 2;
    const bool is_mixed =
        samples * square(cross) > 25 * (shapes.fourth(i, i) - 1) * (shapes.fourth(j, j) - 1) &&
        2 * mean < very_spiky && std::abs(cross - mean) < std::abs(mean) / 3;
    return {std::numbers::pi / 4, is_mixed ? square(mean + 3 * cross) / 2 - 2 * square(mean) : 0};
}

Proposal propose(const Shapes &shapes, double samples, Index i, Index j) {
    return std::ranges::max(by_skewness(shapes, samples, i, j), by_kurtosis(shapes, samples, i, j),
                            {}, &Proposal::gain);
}

// Makes the turns by more than this angle that raise the contrast, and says whether there were any.
// It leaves only the rows that showed some sign of mixing.
bool turn_pairs(Job &job, Matrix<> &b, std::vector<Index> &rows, Sampling sampling,
                double least_angle) {
    const Index count = std::ssize(rows);
    const double samples = samples_at(job, sampling.stride);
    const Shapes now(
        job, Matrix<>::from(count, b.cols(), [&](Index i, Index k) { return b(rows[i], k); }),
        sampling);
    std::vector<bool> is_suspect(b.rows());
    const Pairs pairs = disjoint_pairs(count, [&](Index i, Index j) {
        const Proposal proposal = propose(now, samples, i, j);
        if (proposal.gain > 0) {
            is_suspect[rows[i]] = is_suspect[rows[j]] = true;
        }
        return std::abs(proposal.angle) > least_angle ? proposal.gain : 0;
    });
    if (job.agree(pairs.empty())) {
        return false;
    }

    Matrix<> trial(2 * std::ssize(pairs), b.cols());
    for (Index k = 0; k < std::ssize(pairs); ++k) {
        const auto [i, j] = pairs[k];
        std::copy_n(b.row(rows[i]), b.cols(), trial.row(2 * k));
        std::copy_n(b.row(rows[j]), b.cols(), trial.row(2 * k + 1));
        turn(trial, 2 * k, 2 * k + 1, 1.0, propose(now, samples, i, j).angle);
    }
    // Dependent sources, such as a tone and its octave, gain skewness too, but lose kurtosis.
    const Shapes turned(job, trial, sampling);
    bool kept = false;
    for (Index k = 0; k < std::ssize(pairs); ++k) {
        const auto [i, j] = pairs[k];
        if (turned.contrast(2 * k) + turned.contrast(2 * k + 1) >
            now.contrast(i) + now.contrast(j)) {
            std::copy_n(trial.row(2 * k), b.cols(), b.row(rows[i]));
            std::copy_n(trial.row(2 * k + 1), b.cols(), b.row(rows[j]));
            kept = true;
        }
    }
    std::erase_if(rows, [&](Index row) { return !is_suspect[row]; });
    return job.agree(kept);
}

} // namespace

bool unmix_pairs(Job &job, Matrix<> &b, const std::vector<Index> &rows, Sampling sampling) {
    // Small turns are the descent's business, unless larger ones have shown that it may stick.
    std::vector<Index> suspects = rows;
    if (!turn_pairs(job, b, suspects, sampling, 0.15)) {
        return false;
    }
    for (Index round = 1; round < most_rounds; ++round) {
        const bool has_all = suspects.size() == rows.size();
        if (!turn_pairs(job, b, suspects, sampling, 0.04)) {
            if (job.agree(has_all)) {
                break;
            }
            suspects = rows; // the turns may have brought others to light
        }
    }
    return true;
}

} // namespace bss
