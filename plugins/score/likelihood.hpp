// The likelihood of the outputs b * y, under densities that are learned from them.
#pragma once

#include "common/job.hpp"
#include "score/score_function.hpp"

namespace bss {

// When all outputs fall silent or stand still at once, they do so under any matrix. That says
// nothing about the mixing, but would put a sharp peak in every density. Writes the tile's weights
// without those samples, and returns their sum.
double mute_idle(const Tile<float> &tile, float *weights);

class LearnedLikelihood {
  public:
    struct Point {
        double loss = 0;     // the sum of E[-log p_i(y_i)], without the determinant
        Matrix<> gradient;   // E[score_i(y_i) y_j], with a zero diagonal
        Matrix<> curvatures; // of the loss along each entry of a step
    };

    explicit LearnedLikelihood(Job &job);

    // Fits the scores to outputs of unit variance, on a subsample.
    void learn(const Matrix<> &b, Index stride);
    Point measure(const Matrix<> &b, Index stride) const;

    std::span<const ScoreFunction> scores() const { return scores_; }
    double learned_from() const { return samples_; }
    bool has_idle() const { return active_samples_ < 0.99 * samples_; }
    double curvature(Index i) const { return 1 + scores_[i].information; }

    // A change of the loss that is smaller than this may be an error of arithmetic.
    double loss_noise(double samples) const;

    // The Cramer-Rao bound, with the learned scores in place of the true ones.
    Vector predict_interference() const;

  private:
    Job &job_;
    Index n_;
    std::vector<Grid> grids_;
    std::vector<ScoreFunction> scores_;
    double samples_ = 0;
    double active_samples_ = 0; // those of them that were neither silent nor repeats
};

} // namespace bss
