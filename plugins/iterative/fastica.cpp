// Symmetric FastICA (Hyvarinen, 1999), in Novey and Adali's form for non-circular complex sources.
#include "common/stage.hpp"
#include "common/subsample.hpp"
#include "iterative/contrast.hpp"
#include "numerics/linalg.hpp"

namespace bss {
namespace {

constexpr Index most_escapes = 3;
constexpr Index rough_iterations = 24; // on one subsample, before a larger one is tried
constexpr double resolved = 0.1;       // the interference below which a source has been found

// The unitary matrix nearest to m.
template <class S> Matrix<S> nearest_unitary(const Matrix<S> &m) {
    Spectrum<S> spectrum = eigen_hermitian(times_adjoint(m, m));
    if (!(spectrum.values.back() > 1e-9 * spectrum.values.front())) {
        const Singular<S> parts = singular_values(m);
        return parts.left * parts.right;
    }
    for (double &value : spectrum.values) {
        value = 1 / std::sqrt(value);
    }
    return adjoint(spectrum.axes) * scale_rows(spectrum.values, spectrum.axes * m);
}

template <class S> class FastIca {
  public:
    explicit FastIca(Job &job)
        : job_(job), b_(Matrix<S>::identity(job.components())), changes_(job.components()),
          contrast_(job.word("fun") == "logcosh" ? Contrast::logcosh
                    : job.word("fun") == "exp"   ? Contrast::exp
                                                 : Contrast::cube),
          max_iter_(job.integer("max_iter")) {}

    void run() {
        const bool rough = job_.word("tol") == "rough";
        bool converged = true;
        if (rough || (job_.word("subsample") == "on" && !(job_.state().facts & BSS_SEPARATED))) {
            converged = search(rough);
        }
        if (!rough) {
            converged = polish(job_.real("tol"));
        }
        job_.apply(b_);
        job_.report(iterations_, converged, criterion());
        job_.predict(predict_interference(strengths_, samples_));
    }

  private:
    // Finds the sources to within the statistical error of the smallest subsample that shows them.
    bool search(bool including_all_samples) {
        const double first = std::max(2000.0, 100.0 * static_cast<double>(b_.rows()));
        for (Index stride = stride_for(job_, first); stride > 1 || including_all_samples;
             stride = stride_for(job_, 3 * samples_)) {
            const ContrastProbe<S> probe(job_, contrast_, stride);
            // The last iteration is kept for all the samples.
            const Index limit = std::min(iterations_ + rough_iterations,
                                         max_iter_ - (including_all_samples ? 0 : 1));
            const bool settled = iterate(probe, limit, true, [this] { return within_error(); });
            if (iterations_ == limit && limit - iterations_before_ < rough_iterations && !settled) {
                return false;
            }
            found_ = job_.agree(
                settled && std::ranges::max(predict_interference(strengths_, samples_)) < resolved);
            if (found_ || stride == 1) {
                break;
            }
        }
        return true;
    }

    bool polish(double tolerance) {
        const auto settled = [&] { return std::ranges::max(changes_) < tolerance; };
        // A step on a middling subsample saves one on all the samples.
        const Index stride = found_ ? stride_for(job_, 4 * samples_) : 1;
        if (stride > 1 && iterations_ + 1 < max_iter_) {
            step(ContrastProbe<S>(job_, contrast_, std::min<Index>(stride, 7)));
        }
        return iterate(ContrastProbe<S>(job_, contrast_, 1), max_iter_, !found_, settled);
    }

    template <class Settled>
    bool iterate(const ContrastProbe<S> &probe, Index limit, bool test_saddles, Settled settled) {
        iterations_before_ = iterations_;
        Index escapes = test_saddles ? 0 : most_escapes;
        while (iterations_ < limit) {
            step(probe);
            if (job_.agree(settled()) &&
                (escapes++ == most_escapes || !probe.escape_saddles(b_, strengths_))) {
                return true;
            }
        }
        return false;
    }

    void step(const ContrastProbe<S> &probe) {
        Response<S> response = probe.respond(b_);
        const Matrix<S> rotation = nearest_unitary(response.update);
        for (Index i = 0; i < b_.rows(); ++i) {
            changes_[i] = 1 - std::abs(rotation(i, i));
        }
        b_ = rotation * b_;
        strengths_ = std::move(response.strengths);
        samples_ = probe.samples();
        ++iterations_;
    }

    // Whether the last step moved every output by well under its statistical error.
    bool within_error() const {
        const Vector errors = predict_interference(strengths_, samples_);
        for (Index i = 0; i < b_.rows(); ++i) {
            if (2 * changes_[i] > std::min(0.5 * errors[i], 0.02) + 1e-9) {
                return false;
            }
        }
        return true;
    }

    double criterion() const {
        double sum = 0;
        for (const Strength &output : strengths_) {
            sum += std::abs(output.tau);
        }
        return sum;
    }

    Job &job_;
    Matrix<S> b_;
    Vector changes_; // for each output, 1 - |cos| of the last step
    Contrast contrast_;
    Index max_iter_;
    std::vector<Strength> strengths_;
    double samples_ = 0; // behind the last step
    Index iterations_ = 0;
    Index iterations_before_ = 0;
    bool found_ = false;
};

template <class S> void run(Job &job) { FastIca<S>(job).run(); }

constexpr std::array options{
    word_option("fun", "logcosh", "logcosh exp cube",
                "the contrast: logcosh suits most sources, exp very spiky ones, cube flat ones"),
    real_option("tol", "1e-4", {1e-12, 1, "rough"},
                "stop when 1 - |cos| of every output's step is below this; 'rough' stops on the "
                "smallest subsample that shows the sources, as a start for a later stage"),
    max_iter_option("1000"),
    word_option("subsample", "on", "on off",
                "take the early steps on a subsample; 'off' follows the textbook iteration"),
};

const Stage fastica({
    .name = "fastica",
    .help = "Symmetric FastICA: a fixed-point search for the least Gaussian rotation",
    .needs = BSS_WHITE,
    .provides = BSS_SEPARATED,
    .preserves = BSS_WHITE,
    .options = options,
    .run = run<double>,
    .run_complex = run<Complex>,
});

} // namespace
} // namespace bss
