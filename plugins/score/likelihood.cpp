#include "score/likelihood.hpp"

#include "common/significance.hpp"
#include "common/subsample.hpp"

namespace bss {

double mute_idle(const Tile<float> &tile, float *weights) {
    const auto n = static_cast<double>(tile.y.count);
    const auto silence = static_cast<float>(std::min(0.002 * square(n - 1), 0.02 * n));
    return mute_columns(tile.y, tile.weights, tile.length, silence, weights);
}

LearnedLikelihood::LearnedLikelihood(Job &job)
    : job_(job), n_(job.components()), grids_(n_), scores_(n_) {}

void LearnedLikelihood::learn(const Matrix<> &b, Index stride) {
    const auto kernel = [&](const Tile<float> &tile, double *sums) {
        sums[n_ * Grid::bins] += mute_idle(tile, tile.scratch[0]);
        for (Index i = 0; i < n_; ++i) {
            add_to_histogram(grids_[i], tile.y[i], tile.scratch[0], tile.length,
                             sums + i * Grid::bins);
        }
    };
    const Sums sums = job_.pass<float>({.sums = n_ * Grid::bins + 1,
                                        .flags = BSS_PASS_REVISIT,
                                        .scratch_rows = 1,
                                        .subsample = stride,
                                        .cost = 48.0 * static_cast<double>(n_)},
                                       b, kernel);
    samples_ = samples_at(job_, stride);
    active_samples_ = std::max(static_cast<double>(n_), sums.mean(n_ * Grid::bins) * samples_);
    job_.parallel(n_, [&](Index i) {
        const std::span histogram(&sums.totals[i * Grid::bins], Grid::bins);
        scores_[i] = fit_score(histogram, active_samples_, n_, grids_[i]);
    });
}

// For independent outputs the curvature along entry (i, j) is E[score_i']. But while the spikes of
// output j leak into a sharply peaked output i they miss its peak, and the loss is far flatter. For
// such rows the weights of reweighted least squares give a safe curvature, and the smaller one
// holds.
auto LearnedLikelihood::measure(const Matrix<> &b, Index stride) const -> Point {
    std::vector<Index> peaked;
    for (Index i = 0; i < n_; ++i) {
        if (curvature(i) > 3 && grids_[i].scale < 0.6) {
            peaked.push_back(i);
        }
    }
    const Index count = std::ssize(peaked);
    const auto kernel = [&](const Tile<float> &tile, double *sums) {
        const Rows<double> products{sums + 2, n_ + count, n_};
        const float *weights = tile.weights;
        if (has_idle()) {
            sums[1] += mute_idle(tile, tile.scratch[n_]);
            weights = tile.scratch[n_];
        }
        for (Index i = 0; i < n_; ++i) {
            sums[0] += apply_score(scores_[i], tile.y[i], weights, tile.length, tile.scratch[i]);
        }
        add_products(tile.scratch.slice(0, n_), tile.y, tile.length, products.slice(0, n_));
        if (count == 0) {
            return;
        }
        for (Index k = 0; k < count; ++k) {
            const Index i = peaked[k];
            take_secants(grids_[i], tile.y[i], tile.scratch[i], tile.length, tile.scratch[k]);
        }
        for (Index j = 0; j < n_; ++j) {
            multiply_elements(tile.y[j], tile.y[j], tile.length, tile.y[j]);
        }
        add_products(tile.scratch.slice(0, count), tile.y, tile.length, products.slice(n_, count));
    };
    Sums sums = job_.pass<float>({.sums = 2 + (n_ + count) * n_,
                                  .flags = BSS_PASS_REVISIT,
                                  .scratch_rows = n_ + 1,
                                  .subsample = stride,
                                  .cost = static_cast<double>(n_ * (n_ + count + 30))},
                                 b, kernel);
    sums.weight = has_idle() ? sums.totals[1] : sums.weight;

    Point point{sums.mean(0), sums.means(2, n_, n_),
                Matrix<>::from(n_, n_, [this](Index i, Index) { return curvature(i); })};
    for (Index i = 0; i < n_; ++i) {
        point.gradient(i, i) = 0;
    }
    for (Index k = 0; k < count; ++k) {
        for (Index j = 0; j < n_; ++j) {
            double &h = point.curvatures(peaked[k], j);
            h = std::clamp(sums.mean(2 + (n_ + k) * n_ + j), 2.0, h);
        }
    }
    return point;
}

// The kernel's square roots are rough, which averages out, and its sums are floats.
double LearnedLikelihood::loss_noise(double samples) const {
    double size = 0;
    for (const ScoreFunction &score : scores_) {
        for (Index k = 0; k < score.terms; ++k) {
            size += square(score.weights[k]) *
                    (1 + square(score.signs[k].centre) + square(score.signs[k].width));
        }
    }
    return std::sqrt(size) * (1e-6 + 5e-4 / std::sqrt(samples));
}

Vector LearnedLikelihood::predict_interference() const {
    Vector proven(n_);
    for (Index i = 0; i < n_; ++i) {
        proven[i] = scores_[i].proven;
    }
    const std::vector<bool> real = beyond_chance(proven, active_samples_);
    Vector a(n_);
    for (Index i = 0; i < n_; ++i) {
        a[i] = real[i] ? 1 + scores_[i].information * scores_[i].efficiency : 1;
    }
    Vector interference(n_);
    for (Index i = 0; i < n_; ++i) {
        for (Index j = 0; j < n_; ++j) {
            interference[i] += j != i ? a[j] / (a[i] * a[j] - 1) : 0;
        }
        interference[i] = std::min(1.0, interference[i] / job_.state().effective_samples);
    }
    return interference;
}

} // namespace bss
