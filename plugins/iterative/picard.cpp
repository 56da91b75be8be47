// Picard (Ablin, Cardoso and Gramfort, 2018): preconditioned L-BFGS on a likelihood.
#include "common/lbfgs.hpp"
#include "common/relative_step.hpp"
#include "common/stage.hpp"
#include "common/subsample.hpp"
#include "common/unitary.hpp"
#include "iterative/fixed_point.hpp"
#include "iterative/fobi.hpp"

#include <optional>
#include <utility>

namespace bss {
namespace {

constexpr double largest_angle = 0.5;
constexpr double float_gradient = 1e-7; // below it, the rounding of float tiles shows
constexpr Index most_halvings = 10;
constexpr Index most_escapes = 2;
constexpr double gaussian_log_cosh = 1.0677144; // E[log(2 cosh y)]

// The score of an output is tanh y, y + sign tanh y, or sign tanh y under rotations alone.
enum class Variant { plain, extended, orthogonal };

// The moments of the outputs b * y. They do not depend on the signs.
struct Point {
    Matrix<> b;
    Matrix<> covariance;
    Matrix<> tanh_products; // E[tanh(y_i) y_j]
    Vector log_cosh;
    Vector slopes;
    double log_det = 0;
};

class Picard {
  public:
    explicit Picard(Job &job)
        : job_(job), n_(job.components()), own_start_(finds_own_start(job)), signs_(n_, 1.0),
          dependence_(n_, n_), memory_(job.integer("memory")),
          variant_(job.word("variant") == "plain"      ? Variant::plain
                   : job.word("variant") == "extended" ? Variant::extended
                                                       : Variant::orthogonal),
          max_iter_(job.integer("max_iter")) {}

    void run() {
        const double tolerance = job_.real("tol");
        const ContrastProbe<double> probe(job_, Contrast::logcosh, 1);
        Matrix<> b = start();
        bool converged = false;
        for (Index escapes = is_textbook(job_) ? most_escapes : 0;; ++escapes) {
            converged = descend<float>(b, std::max(tolerance, float_gradient));
            b = with_unit_variance(at_.b, Matrix<>::identity(n_));
            strengths_ = probe.respond(b).strengths;
            if (!converged || escapes == most_escapes || !escape_saddles(probe, b)) {
                break;
            }
            memory_.clear();
        }
        if (tolerance < float_gradient || !converged) {
            converged = descend<double>(at_.b, tolerance);
        }
        job_.apply(with_unit_variance(at_.b, Matrix<>::identity(n_)));
        job_.report(iterations_, converged, loss(at_));
        job_.predict(variant_ == Variant::orthogonal
                         ? predict_interference(strengths_, probe.samples())
                         : predict_unconstrained(probe.samples()));
    }

  private:
    // Far from a separation the line search wastes passes, where FastICA needs only a subsample.
    Matrix<> start() {
        FixedPoint<double> search(starting_rotation<double>(job_));
        if (own_start_) {
            const Index stride = stride_for(job_, std::max(4000.0, 200 * static_cast<double>(n_)));
            const ContrastProbe<double> probe(job_, Contrast::logcosh, stride);
            for (bool gains = true; search.iterations < 12 && job_.agree(gains);) {
                const double before = search.criterion();
                search.step(probe, search.all_rows(), Lost::hesitates);
                // On recordings it soon stalls, and the hastened L-BFGS does better from there.
                const bool stalls = is_hastened() && search.criterion() < 1.03 * before;
                gains = std::ranges::max(search.changes) > 1e-3 && !stalls;
            }
            Vector scales(n_);
            std::ranges::transform(search.strengths, scales.begin(),
                                   [this](const Strength &s) { return usual_scale(s); });
            return scale_rows(scales, search.b);
        }
        return search.b;
    }

    // About the deviation at which the likelihood wants an output.
    double usual_scale(const Strength &strength) const {
        const double extended = strength.tau < 0 ? 0.79 : 1.36;
        return variant_ == Variant::orthogonal ? 1 : variant_ == Variant::plain ? 1.65 : extended;
    }

    // The probe judges a turn by FastICA's measure. Where the loss disagrees, the descent would
    // only undo it.
    bool escape_saddles(const ContrastProbe<double> &probe, Matrix<> &b) {
        Matrix<> turned = b;
        const Pairs pairs = probe.escape_saddles(turned, strengths_);
        if (job_.agree(pairs.empty())) {
            return false;
        }
        const Vector before =
            variant_ == Variant::orthogonal ? at_.log_cosh : measure<float>(b, false).log_cosh;
        const Vector after = measure<float>(turned, false).log_cosh;
        const auto gain = [&](Index i) {
            return std::abs(after[i] - gaussian_log_cosh) - std::abs(before[i] - gaussian_log_cosh);
        };
        bool escaped = false;
        for (const auto &[i, j] : pairs) {
            if (gain(i) + gain(j) > 0) {
                turn(b, i, j);
                escaped = true;
            }
        }
        return job_.agree(escaped);
    }

    template <class Real> bool descend(const Matrix<> &start, double tolerance) {
        at_ = measure<Real>(start, wants_dependence(1));
        choose_signs();
        Matrix<> slope = gradient(at_);
        while (!job_.agree(max_abs(slope) < tolerance)) {
            if (iterations_ == max_iter_) {
                return false;
            }
            ++iterations_;
            std::optional<Matrix<>> step = advance<Real>(direction(slope), slope);
            if (!step) {
                memory_.clear();
                step = advance<Real>(-1.0 * slope, slope);
            }
            if (!step) {
                return false;
            }
            const bool switched = choose_signs();
            const Matrix<> before = std::exchange(slope, gradient(at_));
            // Where the loss curves downward, what is remembered would only hold the steps back.
            if (switched || dot(*step, slope - before) <= 0) {
                memory_.clear();
            } else {
                memory_.remember(std::move(*step), slope - before);
            }
        }
        return true;
    }

    Matrix<> direction(const Matrix<> &slope) const {
        const auto precondition = [this](const Matrix<> &m) { return solve_hessian(m); };
        if (!is_hastened()) {
            return memory_.direction(slope, precondition);
        }
        Matrix<> step = memory_.scaled_direction(slope, precondition);
        step *= std::min(1.0, largest_angle / max_abs(step));
        return step;
    }

    // From a start that others can repeat, it takes the paper's path, and so reaches their optimum.
    bool is_hastened() const { return own_start_ && variant_ == Variant::orthogonal; }

    // It costs half a pass, and short steps leave it as it is. The paper's rotations do without it.
    bool wants_dependence(double step) const {
        return variant_ == Variant::orthogonal ? is_hastened() && iterations_ % 8 == 2
                                               : step > 0.003;
    }

    // Halves the step until the loss falls, then moves there and returns it.
    template <class Real> std::optional<Matrix<>> advance(Matrix<> step, const Matrix<> &slope) {
        const double rounding = 16 * std::numeric_limits<Real>::epsilon() * static_cast<double>(n_);
        for (Index halving = 0; halving < most_halvings; ++halving, step *= 0.5) {
            const bool rotate = variant_ == Variant::orthogonal;
            Point trial =
                measure<Real>((rotate ? rotation_by(step) : Matrix<>::identity(n_) + step) * at_.b,
                              wants_dependence(max_abs(step)));
            double change = loss(trial) - loss(at_);
            if (std::abs(change) < rounding) {
                change = dot(slope + gradient(trial), step) / 2; // exact for a quadratic
            }
            if (job_.agree(change < 0)) {
                at_ = std::move(trial);
                return step;
            }
        }
        return std::nullopt;
    }

    template <class Real> Point measure(const Matrix<> &b, bool with_dependence) {
        const Index n = n_;
        const auto kernel = [=](const Tile<Real> &tile, double *sums) {
            const Rows<Real> tanh = tile.scratch.slice(0, n);
            const Rows<Real> slope = tile.scratch.slice(n, with_dependence ? n : 1);
            for (Index i = 0; i < n; ++i) {
                apply_log_cosh(tile.y[i], tile.weights, tile.unweighted, tile.length, tanh[i],
                               slope[with_dependence ? i : 0], sums + 2 * i);
            }
            add_products(tanh, tile.y, tile.length, {sums + 2 * n, n, n});
            if (with_dependence) {
                for (Index i = 0; i < n; ++i) {
                    multiply_elements(tile.y[i], tile.y[i], tile.length, tile.y[i]);
                }
                add_products(slope, tile.y, tile.length, {sums + (2 + n) * n, n, n});
            }
        };
        const Index count = (2 + (with_dependence ? 2 * n : n)) * n;
        const Sums sums = job_.pass<Real>({.sums = count,
                                           .flags = BSS_PASS_REVISIT,
                                           .scratch_rows = with_dependence ? 2 * n : n + 1,
                                           .cost = static_cast<double>(count + 50 * n)},
                                          b, kernel);
        const bool rotate = variant_ == Variant::orthogonal;
        Point point{.b = b,
                    .covariance = rotate ? Matrix<>::identity(n) : times_adjoint(b, b),
                    .tanh_products = sums.means(2 * n, n, n),
                    .log_cosh = Vector(n),
                    .slopes = Vector(n),
                    .log_det = rotate ? 0 : log_abs_det(b)};
        for (Index i = 0; i < n; ++i) {
            point.log_cosh[i] = sums.mean(2 * i);
            point.slopes[i] = sums.mean(2 * i + 1);
        }
        if (with_dependence) {
            dependence_ = Matrix<>::from(n, n, [&](Index i, Index j) {
                return sums.mean((2 + n + i) * n + j) - point.slopes[i] * point.covariance(j, j);
            });
        }
        return point;
    }

    // Positive for a spiky output, negative for a flat one.
    double spikiness(Index i) const {
        return at_.slopes[i] * at_.covariance(i, i) - at_.tanh_products(i, i);
    }

    // Says whether any sign switched.
    bool choose_signs() {
        const Vector before = signs_;
        for (Index i = 0; i < n_ && variant_ != Variant::plain; ++i) {
            signs_[i] = spikiness(i) < 0 ? -1 : 1;
        }
        return signs_ != before;
    }

    // The coefficient of y in the score.
    double linear() const { return variant_ == Variant::extended ? 1 : 0; }

    double loss(const Point &point) const {
        double sum = -point.log_det;
        for (Index i = 0; i < n_; ++i) {
            sum += signs_[i] * point.log_cosh[i] + linear() * point.covariance(i, i) / 2;
        }
        return sum;
    }

    Matrix<> gradient(const Point &point) const {
        Matrix<> products = scale_rows(signs_, point.tanh_products);
        if (variant_ == Variant::orthogonal) {
            return 0.5 * (products - adjoint(products));
        }
        return products.add(linear(), point.covariance) - Matrix<>::identity(n_);
    }

    Matrix<> solve_hessian(const Matrix<> &m) const {
        const double least_curvature = is_hastened() ? 0.004 : 0.01;
        if (variant_ == Variant::orthogonal) {
            const auto h = [this](Index i, Index j) {
                return signs_[i] * (spikiness(i) + dependence_(i, j));
            };
            return Matrix<>::from(n_, n_, [&](Index i, Index j) {
                return m(i, j) / std::max((h(i, j) + h(j, i)) / 2, least_curvature);
            });
        }
        const auto h = [this](Index i, Index j) {
            return signs_[i] * dependence_(i, j) +
                   (signs_[i] * at_.slopes[i] + linear()) * at_.covariance(j, j);
        };
        Matrix<> solution = solve_pair_blocks(m, h, least_curvature);
        for (Index i = 0; i < n_; ++i) {
            solution(i, i) = m(i, i) / (h(i, i) + 1);
        }
        return solution;
    }

    // The sandwich formula for the equations E[score(y_i) y_j] = 0, where E[score(y) y] = 1.
    Vector predict_unconstrained(double samples) const {
        Vector slopes(n_); // E[score'] and E[score^2], as for outputs of unit variance
        Vector powers(n_);
        for (Index i = 0; i < n_; ++i) {
            const double variance = at_.covariance(i, i);
            const double cross = 2 * signs_[i] * at_.tanh_products(i, i) + variance;
            powers[i] = variance * (1 - at_.slopes[i] + linear() * cross);
            slopes[i] = 1 + signs_[i] * spikiness(i);
        }
        return interference_by_pairs(strengths_, samples, [&](Index i, Index j) {
            const double information = slopes[i] * slopes[j] - 1;
            const double noise = square(slopes[j]) * powers[i] - 2 * slopes[j] + powers[j];
            return information > 0 ? noise / square(information) : samples;
        });
    }

    Job &job_;
    Index n_;
    bool own_start_;
    Vector signs_;
    Matrix<> dependence_; // the covariance of tanh'(y_i) and y_j^2, as last measured
    Lbfgs<> memory_;
    Variant variant_;
    Index max_iter_;
    Point at_;
    std::vector<Strength> strengths_;
    Index iterations_ = 0;
};

constexpr std::array options{
    word_option("variant", "orthogonal", "orthogonal extended plain",
                "orthogonal reaches FastICA's solution, extended that of extended Infomax, and "
                "plain that of Infomax, which separates spiky sources only"),
    real_option("tol", "1e-7", {1e-13, 1}, "stop when no entry of the gradient is larger"),
    max_iter_option("500"),
    start_option,
    integer_option("memory", "7", {0, 100}, "how many past steps L-BFGS keeps"),
};

const Stage picard({
    .name = "picard",
    .help = "Picard: maximum likelihood with a tanh score, by preconditioned L-BFGS",
    .needs = BSS_WHITE,
    .provides = BSS_SEPARATED,
    .options = options,
    .run = [](Job &job) { Picard(job).run(); },
});

} // namespace
} // namespace bss
