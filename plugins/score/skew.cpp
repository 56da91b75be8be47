#include "score/skew.hpp"

#include "common/saddles.hpp"
#include "common/subsample.hpp"

namespace bss {
namespace {

constexpr Index most_rounds = 40;
constexpr double beyond_chance = 40; // as a chi-squared of two degrees of freedom
constexpr double least_gain = 0.005; // that of a turn by 2 degrees

// The third and fourth moments of the outputs b * y, on a subsample.
class Shapes {
  public:
    Shapes(Job &job, const Matrix<> &b, Index stride) : n_(b.rows()) {
        const auto kernel = [n = n_](const Tile<float> &tile, double *sums) {
            const Rows<double> table{sums, n + 3, n};
            for (Index i = 0; i < n; ++i) {
                multiply_elements(tile.y[i], tile.weights, tile.length, tile.scratch[i]);
                multiply_elements(tile.scratch[i], tile.y[i], tile.length, tile.scratch[i]);
            }
            std::copy_n(tile.weights, tile.length, tile.scratch[n]);
            add_products(tile.scratch, tile.y, tile.length, table);
            for (Index i = 0; i < n; ++i) {
                multiply_elements(tile.y[i], tile.y[i], tile.length, tile.y[i]);
                add_products(tile.scratch.slice(i, 1), tile.y.slice(i, 1), tile.length,
                             table.slice(n + 2, 1).shifted(i));
            }
            add_products(tile.scratch.slice(n, 1), tile.y, tile.length, table.slice(n + 1, 1));
        };
        const Pass pass{.sums = (n_ + 3) * n_,
                        .flags = BSS_PASS_REVISIT,
                        .scratch_rows = n_ + 1,
                        .subsample = stride,
                        .cost = static_cast<double>(n_ * (n_ + 8))};
        means_ = job.pass<float>(pass, b, kernel).means(0, n_ + 3, n_);
    }

    // E[y_i^2 y_j], about the mean of the subsample.
    double third(Index i, Index j) const { return means_(i, j) - (i == j ? 3 : 1) * means_(n_, j); }
    double fourth(Index i) const { return means_(n_ + 2, i) / square(means_(n_ + 1, i)); }
    double contrast(Index i) const { return square(third(i, i)) + square(fourth(i) - 3); }

  private:
    Index n_;
    Matrix<> means_; // of y_i^2 y_j, and then rows of y, y^2 and y^4
};

// The sum of two outputs' squared skewnesses is a constant plus a sinusoid of four times the angle.
struct BestTurn {
    BestTurn(const Shapes &shapes, Index i, Index j) {
        const double iii = shapes.third(i, i), iij = shapes.third(i, j);
        const double jjj = shapes.third(j, j), ijj = shapes.third(j, i);
        before = square(iii) + square(jjj);
        const double half_way = (square(iii + 3 * ijj) + square(jjj + 3 * iij)) / 4;
        const double cosine = (before - half_way) / 2;
        const double sine = 1.5 * (iii * iij - jjj * ijj);
        angle = std::atan2(sine, cosine) / 4;
        gain = std::hypot(sine, cosine) - cosine;
    }

    double before, angle, gain;
};

// What the best turn would gain, if that is worth trying.
double suspicion(const Shapes &shapes, double samples, Index i, Index j) {
    const double dependence = square(shapes.third(i, j)) / shapes.fourth(i) +
                              square(shapes.third(j, i)) / shapes.fourth(j);
    if (samples * dependence < beyond_chance) {
        return 0;
    }
    // Fixed contrasts do see very spiky sources, and those spikier than their skewness implies.
    const BestTurn best(shapes, i, j);
    const double kurtoses = shapes.fourth(i) + shapes.fourth(j) - 6;
    const bool has_light_tails = kurtoses < std::min(10.0, 1.3 * (best.before + best.gain) + 0.2);
    return has_light_tails && best.gain > least_gain * best.before ? best.gain : 0;
}

} // namespace

bool unmix_skewed_pairs(Job &job, Matrix<> &b, std::span<const Index> rows, Index stride) {
    const Index count = std::ssize(rows);
    const double samples = samples_at(job, stride);
    bool any = false;
    for (Index round = 0; round < most_rounds; ++round) {
        const Shapes now(
            job, Matrix<>::from(count, b.cols(), [&](Index i, Index k) { return b(rows[i], k); }),
            stride);
        const Pairs pairs =
            disjoint_pairs(count, [&](Index i, Index j) { return suspicion(now, samples, i, j); });
        if (job.agree(pairs.empty())) {
            break;
        }

        Matrix<> trial(2 * std::ssize(pairs), b.cols());
        for (Index k = 0; k < std::ssize(pairs); ++k) {
            const auto [i, j] = pairs[k];
            std::copy_n(b.row(rows[i]), b.cols(), trial.row(2 * k));
            std::copy_n(b.row(rows[j]), b.cols(), trial.row(2 * k + 1));
            turn(trial, 2 * k, 2 * k + 1, 1.0, BestTurn(now, i, j).angle);
        }
        // Dependent sources, such as a tone and its octave, gain skewness too, but lose kurtosis.
        const Shapes turned(job, trial, stride);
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
        if (!job.agree(kept)) {
            break;
        }
        any = true;
    }
    return any;
}

} // namespace bss
