// EASI (Cardoso and Laheld, 1996), with a nonlinearity whose sign follows each output.
#include "common/gwfoe/estimator.hpp"
#include "common/tanh_ratio.hpp"
#include "streams/gradient.hpp"
#include "streams/replay.hpp"
#include "streams/tracker.hpp"

namespace bss::streams {
namespace {

// An output is stable if g has the sign of E[g'] E|y|^2 - E[y* g], so a fixed sign would fail,
// silently, on half of all sources. g also sheds its linear part, which cancels between outputs of
// one sign, and between those of opposite signs only adds noise.
template <class S> class Nonlinearity {
  public:
    Nonlinearity(Index outputs, bool cubic) : cubic_(cubic), means_(outputs) {}

    void operator()(std::span<const S> y, double step, std::span<S> g) {
        // The means are slower than B, as a sign must not flicker. They skip the huge outputs that
        // follow a change, which would rule them long after B has recovered.
        const auto n = std::ssize(y);
        const bool is_huge = std::real(inner(y.data(), y.data(), n)) > 25.0 * n;
        const double rate = is_huge ? 0 : step / 4;
        for (Index i = 0; i < n; ++i) {
            const double energy = power(y[i]);
            const auto [gain, radial_slope] = cubic_ ? cube(energy) : hyperbolic_tangent(energy);
            Means &mean = means_[i];
            double slope = radial_slope;
            S value = gain * y[i];
            if constexpr (is_complex<S>) {
                // A function of |y| alone would take two BPSK sources in quadrature for one QPSK.
                // As in a cumulant, g sheds its mean derivative by y*.
                slope = (gain + radial_slope) / 2;
                const S direction = energy > 0 ? times(y[i], y[i]) / energy : 0;
                mean.conjugate_slope += rate * ((slope - gain) * direction - mean.conjugate_slope);
                value -= mean.weight > 0
                             ? times(mean.conjugate_slope, conjugate(y[i])) / mean.weight
                             : 0;
            }
            mean.weight += rate * (1 - mean.weight);
            mean.slope += rate * (slope - mean.slope);
            mean.energy += rate * (energy - mean.energy);
            mean.product += rate * (std::real(times(conjugate(y[i]), value)) - mean.product);

            const double linear = mean.energy > 0 ? mean.product / mean.energy : 0;
            const double sign = mean.slope < linear * mean.weight ? -1 : 1;
            // The cube of an output that has grown would make steps that grow it further.
            const double scale =
                cubic_ && mean.energy > mean.weight ? square(mean.weight / mean.energy) : 1;
            g[i] = sign * scale * (value - linear * y[i]);
        }
    }

    void forget() { std::fill(means_.begin(), means_.end(), Means{}); }

  private:
    struct Means {
        double weight = 0, slope = 0, energy = 0, product = 0;
        S conjugate_slope = 0;
    };

    // |g| / |y|, and the derivative of |g| by |y|.
    using Shape = std::pair<double, double>;

    static Shape cube(double energy) { return {energy, 3 * energy}; }

    // Scaled so that a step does about as much as with the cube.
    static Shape hyperbolic_tangent(double energy) {
        constexpr double scale = 8;
        const double ratio = energy < tanh_reaches_one ? tanh_ratio(energy) : 1 / std::sqrt(energy);
        return {scale * ratio, scale * (1 - square(ratio) * energy)};
    }

    bool cubic_;
    std::vector<Means> means_;
};

template <class S> class Easi final : public Tracker<S> {
  public:
    Easi(Job &job, const bss_stream_setup &setup)
        : Tracker<S>(job, setup), fixed_step_(job.word("step").empty() ? job.real("step") : 0),
          nonlinearity_(setup.components, job.word("g") == "cube"), gradient_(this->rows()),
          signals_(parts_of<S> * setup.components, this->window().length()) {}

    bss_estimate learn(const Tile<double> &block) noexcept override {
        this->watch(block);
        this->write_signals(signals_.real_rows());
        gradient_.run(signals_.real_rows(), block, step(), this->rows(), nonlinearity_);
        return this->estimate(this->rows());
    }

    void forget() noexcept override {
        Tracker<S>::forget();
        nonlinearity_.forget();
    }

    // JADE's, which is about that of the cube, and above that of tanh.
    bss_interference_fn interference() const override { return gwfoe::interference_at(0.5); }

  private:
    // Long steps find the sources, and ever shorter ones refine them until the window is full.
    double step() const {
        if (fixed_step_ > 0) {
            return fixed_step_;
        }
        return std::min({5e-3, 0.04 / this->outputs(), 10 / this->window().samples()});
    }

    double fixed_step_;
    Nonlinearity<S> nonlinearity_;
    RelativeGradient<S> gradient_;
    Strips signals_;
};

std::unique_ptr<Learner> open(Job &job, const bss_stream_setup &setup) {
    if (setup.is_complex != 0) {
        return std::make_unique<Easi<Complex>>(job, setup);
    }
    return std::make_unique<Easi<double>>(job, setup);
}

template <class S> void run(Job &job) { replay<S>(job, make_tracker<Easi<S>, S>, 100'000); }

constexpr std::array options{
    real_option("step", "auto", {1e-9, largest_step, "auto"},
                "alpha; auto starts at up to 0.005 and falls to 10 / memory"),
    word_option("g", "tanh", "tanh cube", "the nonlinearity, whose sign follows each output"),
    memory_option,
    update_option,
};

const Stage easi({.name = "easi",
                  .help = "Separates a stream by the relative gradient, a step for each sample",
                  .needs = BSS_WHITE,
                  .provides = BSS_SEPARATED,
                  .traits = BSS_TRAIT_IN_ORDER,
                  .options = options,
                  .run = run<double>,
                  .run_complex = run<Complex>,
                  .open = open});

} // namespace
} // namespace bss::streams
