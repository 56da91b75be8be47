// Maximum likelihood with a score function that is learned for each output.
#include "common/lbfgs.hpp"
#include "common/likelihood.hpp"
#include "common/significance.hpp"
#include "common/stage.hpp"
#include "common/subsample.hpp"
#include "score/score_function.hpp"
#include <utility>

namespace bss {
namespace {

class Descent {
  public:
    explicit Descent(Job &job)
        : job_(job), n_(job.components()), covariance_(job.covariance()),
          b_(Matrix<>::identity(n_)), grids_(n_), scores_(n_), powers_(n_), gains_(n_), memory_(7),
          max_iter_(job.integer("max_iter")) {}

    void run() {
        const double first = std::max(8000.0, 200 * static_cast<double>(n_));
        for (stride_ = stride_for(job_, first); stride_ > 1;
             stride_ = stride_for(job_, 4 * samples())) {
            descend(3, std::min<Index>(iterations_ + 4, max_iter_ - 1));
        }
        const bool converged = descend(job_.real("tol"), max_iter_);
        job_.apply(with_unit_variance(b_, covariance_));
        job_.report(iterations_, converged);
        job_.predict(predict());
    }

  private:
    double samples() const { return samples_at(job_, stride_); }
    double curvature(Index i) const { return 1 + scores_[i].information; }

    bool descend(double tolerance, Index limit) {
        Matrix<> slope;
        Index steps = 0;
        Index next_fit = 0;
        memory_.clear();
        while (iterations_ < limit) {
            if (steps >= next_fit && job_.agree(scores_are_stale())) {
                learn_scores();
                memory_.clear();
                slope = {};
                next_fit = steps + 1 + steps * 0.5;
            }
            if (slope.size() == 0) {
                slope = gradient(b_);
            }
            Matrix<> step = memory_.direction(slope, [this](const Matrix<> &m) {
                return solve_pair_blocks(
                    m, [this](Index i, Index) { return curvature(i); },
                    0.002 + 2 * static_cast<double>(n_) / samples());
            });
            ++iterations_;
            ++steps;
            const double size = standard_errors(step, slope);
            limit_length(step);
            if (job_.agree(size < tolerance)) {
                move(step);
                return true;
            }
            if (iterations_ == limit) {
                move(step);
                slope = {};
                continue;
            }
            advance(std::move(step), slope);
        }
        return false;
    }

    // Takes the step, or part of it if the likelihood falls, and updates the gradient. The
    // gradients at the two ends give the change in likelihood by the trapezoid rule.
    void advance(Matrix<> step, Matrix<> &slope) {
        for (Index attempt = 0;; ++attempt) {
            Matrix<> next = gradient(stepped(step));
            const double before = dot(slope, step);
            const double after = dot(next, step);
            if (job_.agree(before + after < 0) || attempt == 3) {
                move(step);
                memory_.remember(std::move(step), next - slope);
                slope = std::move(next);
                return;
            }
            step *= std::max(0.1, before / (before - after));
        }
    }

    // exp(step) * b to second order, which keeps uncorrelated outputs so under a rotation.
    Matrix<> stepped(const Matrix<> &step) const {
        const Matrix<> change = step * b_;
        return (b_ + change).add(0.5, step * change);
    }

    void move(const Matrix<> &step) {
        b_ = stepped(step);
        moved_ += step;
    }

    void limit_length(Matrix<> &step) const {
        double longest = 0;
        for (Index i = 0; i < n_; ++i) {
            longest = std::max(longest, row_power(step, i));
        }
        step *= std::min(1.0, 0.5 / std::sqrt(longest));
    }

    static double row_power(const Matrix<> &m, Index i) {
        return std::inner_product(m.row(i), m.row(i + 1), m.row(i), 0.0);
    }

    // The size of a step in standard errors: the root mean square over all pairs, unless one pair
    // stands far out.
    double standard_errors(const Matrix<> &step, const Matrix<> &slope) const {
        double sum = 0;
        double largest = 0;
        for (Index i = 0; i < n_; ++i) {
            for (Index j = 0; j < i; ++j) {
                const double gain = -step(i, j) * slope(i, j) - step(j, i) * slope(j, i);
                sum += gain;
                largest = std::max(largest, gain);
            }
        }
        const auto entries = static_cast<double>(std::max<Index>(1, n_ * (n_ - 1)));
        return std::sqrt(samples() * std::max(sum / entries, largest / (20 + entries * 0.02)));
    }

    // Removing interference of power p sharpens a density, raising its curvature a by about a^2 p.
    bool scores_are_stale() const {
        if (moved_.size() == 0 || samples_at(job_, fit_stride()) > 2 * fitted_samples_) {
            return true;
        }
        for (Index i = 0; i < n_; ++i) {
            if (curvature(i) * row_power(moved_, i) > 0.03) {
                return true;
            }
        }
        return false;
    }

    Index fit_stride() const {
        return std::max(stride_, stride_for(job_, std::max(20000.0, 200.0 * n_)));
    }

    void learn_scores() {
        b_ = with_unit_variance(b_, covariance_);
        const auto kernel = [this](const Tile<float> &tile, double *sums) {
            for (Index i = 0; i < n_; ++i) {
                add_to_histogram(grids_[i], tile.y[i], tile.weights, tile.length,
                                 sums + i * Grid::bins);
            }
        };
        const Index stride = fit_stride();
        const Sums sums = job_.pass<float>({.sums = n_ * Grid::bins,
                                            .flags = BSS_PASS_REVISIT,
                                            .subsample = stride,
                                            .cost = 48.0 * static_cast<double>(n_)},
                                           b_, kernel);
        fitted_samples_ = samples_at(job_, stride);
        job_.parallel(n_, [&](Index i) {
            const std::span histogram(&sums.totals[i * Grid::bins], Grid::bins);
            scores_[i] = fit_score(histogram, fitted_samples_, n_, grids_[i]);
        });
        moved_ = Matrix<>(n_, n_);
    }

    // E[score_i(y_i) y_j] for the outputs b * y, off the diagonal.
    Matrix<> gradient(const Matrix<> &b) {
        const auto kernel = [this](const Tile<float> &tile, double *sums) {
            for (Index i = 0; i < n_; ++i) {
                sums[i] +=
                    apply_score(scores_[i], tile.y[i], tile.weights, tile.length, tile.scratch[i]);
            }
            add_products(tile.scratch, tile.y, tile.length, {sums + n_, n_, n_});
        };
        const Sums sums = job_.pass<float>({.sums = n_ + n_ * n_,
                                            .flags = BSS_PASS_REVISIT,
                                            .scratch_rows = n_,
                                            .subsample = stride_,
                                            .cost = static_cast<double>(n_ * (n_ + 24))},
                                           b, kernel);
        Matrix<> products = sums.means(n_, n_, n_);
        for (Index i = 0; i < n_; ++i) {
            powers_[i] = sums.mean(i);
            gains_[i] = std::exchange(products(i, i), 0);
        }
        return products;
    }

    // The Cramer-Rao bound, with the learned scores in place of the true ones.
    Vector predict() const {
        Vector a(n_);
        for (Index i = 0; i < n_; ++i) {
            a[i] = is_significant(scores_[i].information, fitted_samples_, n_) ? curvature(i) : 1;
        }
        Vector interference(n_);
        for (Index i = 0; i < n_; ++i) {
            for (Index j = 0; j < n_; ++j) {
                interference[i] += j != i ? a[j] / (samples() * (a[i] * a[j] - 1)) : 0;
            }
            interference[i] = std::min(1.0, interference[i]);
        }
        return interference;
    }

    Job &job_;
    Index n_;
    Matrix<> covariance_;
    Matrix<> b_;
    Matrix<> moved_; // the sum of the steps since the scores were learned
    std::vector<Grid> grids_;
    std::vector<ScoreFunction> scores_;
    Vector powers_;
    Vector gains_;
    Lbfgs<> memory_;
    Index max_iter_;
    Index iterations_ = 0;
    Index stride_ = 1;
    double fitted_samples_ = 0;
};

constexpr std::array options{
    real_option("tol", "0.5", {1e-12, 1e3},
                "stop after a step smaller than this many standard errors"),
    max_iter_option("200"),
};

const Stage score({
    .name = "score",
    .help = "Refines a separation by maximum likelihood, with a density learned for each output",
    .needs = BSS_SEPARATED,
    .provides = BSS_SEPARATED,
    .options = options,
    .run = [](Job &job) { Descent(job).run(); },
});

} // namespace
} // namespace bss
