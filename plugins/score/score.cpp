// Maximum likelihood with a score function that is learned for each output.
#include "common/lbfgs.hpp"
#include "common/relative_step.hpp"
#include "common/stage.hpp"
#include "common/subsample.hpp"
#include "common/unitary.hpp"
#include "numerics/row_length.hpp"
#include "score/evidence.hpp"
#include "score/likelihood.hpp"
#include "score/mixed_pairs.hpp"

namespace bss {
namespace {

constexpr Index most_backtracks = 5;
constexpr Index most_escapes = 2;
constexpr Index early_steps = 3; // during which the scores change too much for L-BFGS
constexpr double longest_step = 0.5;
constexpr double shortest_step = 5e-7; // that float tiles can resolve

double longest_row(const Matrix<> &m) {
    double largest = 0;
    for (Index i = 0; i < m.rows(); ++i) {
        largest = std::max(largest, row_power(m, i));
    }
    return std::sqrt(largest);
}

class Descent {
  public:
    explicit Descent(Job &job)
        : job_(job), n_(job.components()), covariance_(job.covariance()), likelihood_(job),
          b_(Matrix<>::identity(n_)), moved_(n_, n_), examined_(n_, n_), memory_(7),
          max_iter_(job.integer("max_iter")) {}

    void run() {
        const bool cautious = (job_.state().separated_by & (BSS_SET_LAGGED | BSS_SET_BLOCKS)) != 0;
        if (!cautious) {
            unmix_moved_rows();
            approach();
        } else if (!select_pairs()) {
            job_.report(0, true);
            return;
        }
        // A pair that lags could not tell apart may start at a saddle, where the steps are small.
        bool converged = descend(job_.real("tol") / (cautious ? 10 : 1), max_iter_);
        for (Index escapes = 0;
             !cautious && escapes < most_escapes && iterations_ < max_iter_ && unmix_moved_rows();
             ++escapes) {
            converged = descend(job_.real("tol"), max_iter_);
        }
        job_.apply(with_unit_variance(b_, covariance_));
        job_.report(iterations_, converged);
        if (!cautious) {
            job_.predict(likelihood_.predict_interference());
        }
    }

  private:
    double samples() const { return samples_at(job_, stride_); }

    // A few steps on each of ever larger subsamples, as long as they dwarf its statistical error.
    void approach() {
        const double first = std::max(8000.0, 400 * static_cast<double>(n_));
        for (stride_ = stride_for(job_, first); stride_ > 1;
             stride_ = stride_for(job_, 4 * samples())) {
            descend(3, std::min(iterations_ + early_steps + 1, max_iter_ - 1));
        }
    }

    // Restricts the descent to the pairs that are provably mixed, and says whether there are any.
    bool select_pairs() {
        learn();
        free_ = pairs_still_mixed(job_, b_, likelihood_.scores());
        return job_.agree(max_abs(free_) > 0);
    }

    // Looks for sources that are still mixed, in the rows that have changed since it last did.
    // Silences may have misled it then.
    bool unmix_moved_rows() {
        const Matrix<> change = b_ - examined_;
        std::vector<Index> rows;
        for (Index i = 0; i < n_; ++i) {
            if (row_power(change, i) > 0.04 || likelihood_.has_idle()) {
                rows.push_back(i);
            }
        }
        const Sampling sampling{stride_for(job_, std::max(8000.0, 200.0 * static_cast<double>(n_))),
                                job_.agree(likelihood_.has_idle())};
        const bool turned = job_.agree(rows.size() > 1) && unmix_pairs(job_, b_, rows, sampling);
        examined_ = b_;
        if (turned) {
            moved_ = Matrix<>::identity(n_); // so that all scores are learned again
        }
        return turned;
    }

    bool descend(double tolerance, Index limit) {
        Index next_lesson = 0;
        double previous = std::numeric_limits<double>::infinity();
        bool erratic = false;
        for (Index steps = 0; iterations_ < limit; ++steps) {
            const bool relearn = steps >= next_lesson && job_.agree(is_stale(moved_));
            if (relearn) {
                learn();
                // Ever more rarely, so that L-BFGS gets to know the curvature of hard problems.
                next_lesson = steps + 1 + steps / 2;
            }
            if (relearn || steps == 0) {
                if (steps < early_steps) {
                    memory_.clear();
                }
                at_ = measure(b_);
            }
            ++iterations_;
            const Matrix<> step = direction();

            // Where the model holds, each step is far smaller than the last. Once one was not, a
            // single small step proves little, and more is left to go after it.
            const double size = standard_errors(step);
            erratic = erratic || size > 0.6 * previous;
            const double margin = erratic && steps > early_steps ? 2 : 1;
            const bool converged = margin * std::max(size, erratic ? previous : 0) < tolerance ||
                                   max_abs(step) < shortest_step;
            previous = size;

            // A short step needs no check if the next pass has new scores anyway.
            const bool blind = steps + 1 >= next_lesson && steps < early_steps && !erratic &&
                               longest_row(step) < 0.1 && is_stale(moved_ + step);
            if (job_.agree(converged)) {
                move(step);
                return true;
            }
            if (job_.agree(blind)) {
                move(step);
            } else if (!advance(step)) {
                if (job_.agree(memory_.empty() && !is_stale(moved_))) {
                    return true; // as near to the optimum as the loss can tell
                }
                memory_.clear();
                next_lesson = 0;
            }
        }
        return false;
    }

    LearnedLikelihood::Point measure(const Matrix<> &b) const {
        LearnedLikelihood::Point point = likelihood_.measure(b, stride_);
        for (Index k = 0; k < free_.size(); ++k) {
            point.gradient.data()[k] *= free_.data()[k];
        }
        return point;
    }

    // The floor keeps pairs that have nothing to tell from wandering.
    double least_curvature() const { return 0.002 + 2 * static_cast<double>(n_) / samples(); }

    Matrix<> direction() const {
        Matrix<> step = memory_.direction(at_.gradient, [this](const Matrix<> &m) {
            const auto curvature = [this](Index i, Index j) { return at_.curvatures(i, j); };
            return solve_pair_blocks(m, curvature, least_curvature());
        });
        step *= std::min(1.0, longest_step / longest_row(step));
        return step;
    }

    // Takes as much of the step as lowers the loss, and says whether any did.
    bool advance(Matrix<> step) {
        for (Index attempt = 0; attempt < most_backtracks; ++attempt) {
            Matrix<> factor = near_exponential(step);
            LearnedLikelihood::Point next = measure(factor * b_);
            const double slope = dot(at_.gradient, step);
            double change = next.loss - at_.loss - log_abs_det(std::move(factor));
            if (std::abs(change) < likelihood_.loss_noise(samples())) {
                change = (slope + dot(next.gradient, step)) / 2; // exact for a quadratic
            }
            if (job_.agree(change < 0)) {
                move(step);
                memory_.remember(std::move(step), next.gradient - at_.gradient);
                at_ = std::move(next);
                return true;
            }
            step *= std::max(0.1, slope / (2 * (slope - change))); // the lowest point of a parabola
        }
        return false;
    }

    // Second order is enough for a rotation to keep the outputs uncorrelated.
    void move(const Matrix<> &step) {
        b_ = near_exponential(step) * b_;
        moved_ += step;
    }

    // The size of a step in standard errors: the root mean square over all entries, unless one pair
    // stands far out.
    double standard_errors(const Matrix<> &step) const {
        double sum = 0;
        double largest = 0;
        for (Index i = 0; i < n_; ++i) {
            for (Index j = 0; j < i; ++j) {
                const double chi_squared =
                    (likelihood_.curvature(i) + least_curvature()) * square(step(i, j)) +
                    (likelihood_.curvature(j) + least_curvature()) * square(step(j, i)) +
                    2 * step(i, j) * step(j, i);
                sum += chi_squared;
                largest = std::max(largest, chi_squared);
            }
        }
        const double entries = free_.size() > 0
                                   ? dot(free_, free_)
                                   : static_cast<double>(std::max<Index>(1, n_ * (n_ - 1)));
        return std::sqrt(samples() * std::max(sum / entries, largest / (20 + entries / 50)));
    }

    // Whether to learn again: from more samples, or because interference of power p has gone, which
    // raises the curvature a of a density with an edge by a fraction of about a^2 p.
    bool is_stale(const Matrix<> &moved) const {
        if (samples_at(job_, lesson_stride()) > 2 * likelihood_.learned_from()) {
            return true;
        }
        for (Index i = 0; i < n_; ++i) {
            if (square(likelihood_.curvature(i)) * row_power(moved, i) > 0.1) {
                return true;
            }
        }
        return false;
    }

    Index lesson_stride() const {
        if (subsamples_mislead_) {
            return 1;
        }
        return std::max(stride_,
                        stride_for(job_, std::max(20000.0, 200.0 * static_cast<double>(n_))));
    }

    void learn() {
        b_ = with_unit_variance(b_, covariance_);
        likelihood_.learn(b_, lesson_stride());
        // A subsample can miss bursts, or keep step with a periodic source.
        if (lesson_stride() > 1 &&
            job_.agree(!std::ranges::all_of(likelihood_.scores(), &ScoreFunction::typical))) {
            subsamples_mislead_ = true;
            stride_ = 1;
            likelihood_.learn(b_, 1);
        }
        moved_ = Matrix<>(n_, n_);
    }

    Job &job_;
    Index n_;
    Matrix<> covariance_;
    LearnedLikelihood likelihood_;
    Matrix<> b_;
    LearnedLikelihood::Point at_;
    Matrix<> moved_;    // the sum of the steps since the scores were learned
    Matrix<> examined_; // b at the last search for mixed pairs
    Matrix<> free_;     // 1 for the entries of a step that may move; empty if all may
    Lbfgs<> memory_;
    Index max_iter_;
    Index iterations_ = 0;
    Index stride_ = 1;
    bool subsamples_mislead_ = false;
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
