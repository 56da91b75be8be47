// Adaptive Jacobi optimisation: a cascade of turns, one for each pair in each of a few sweeps, and
// each with running moments of what the turns before it put out.
#include "common/gwfoe/kernels.hpp"
#include "streams/pairwise.hpp"
#include "streams/replay.hpp"

#include <numbers>

namespace bss::streams {
namespace {

using gwfoe::Pair;
using gwfoe::PairMoments;
using gwfoe::sums_per_pair;

class Ajo final : public Pairwise {
  public:
    Ajo(Job &job, const bss_stream_setup &setup)
        : Pairwise(job, setup), tournament_(outputs(), outputs()),
          sweeps_(1 + std::lround(std::sqrt(outputs()))), signals_(outputs(), window().length()),
          turned_(rows()), block_sums_(sums_per_pair * ceil_div(outputs(), 2)) {
        const Index turns = sweeps_ * outputs() * ceil_div(outputs(), 2);
        job.require_memory(sizeof(Stop) * static_cast<double>(turns));
        cascade_.resize(turns);
        if (window().samples() > 0) {
            assume_independent(*setup.start);
        }
    }

    bss_estimate learn(const Tile<double> &block) noexcept override {
        write_white(block, signals_.real_rows());
        std::copy_n(rows().data(), rows().size(), turned_.data());
        measured_ = 0;
        auto stop = cascade_.begin();
        const auto angle = [&](const Pair &pair, const PairMoments &moments) {
            // A quarter turn separates as well, but would swap the inputs of the turns that follow.
            double &theta = stop++->angle;
            if (is_live(pair.p) && is_live(pair.q)) {
                theta += std::remainder(estimator().angle(moments) - theta, std::numbers::pi / 2);
            } else {
                theta = 0;
            }
            return theta;
        };
        for (Index sweep = 0; sweep < sweeps_; ++sweep) {
            last_largest_angle_ = tournament_.sweep(*this, angle, turned_);
        }
        return estimate(turned_);
    }

    void forget() noexcept override {
        Pairwise::forget();
        for (Stop &stop : cascade_) {
            stop.means = {};
        }
    }

    // A last sweep that still turns far means that the cascade is too short or too restless.
    bool has_converged() const override { return last_largest_angle_ < 0.1; }

    // For Tournament::sweep.
    void measure(std::span<const Pair> pairs, std::span<PairMoments> moments) {
        std::fill(block_sums_.begin(), block_sums_.end(), 0);
        gwfoe::add_pair_moments(signals_.real_rows(), window().shares(), window().length(), pairs,
                                block_sums_.data());
        const double kept = this->kept();
        const double scale = (1 - kept) / (1 - window().kept());
        for (Index table = 0; table < std::ssize(pairs); ++table) {
            if (pairs[table].plays) {
                auto &means = cascade_[measured_++].means;
                for (Index k = 0; k < sums_per_pair; ++k) {
                    means[k] = kept * means[k] + scale * block_sums_[sums_per_pair * table + k];
                }
                moments[table] = gwfoe::pair_moments(means.data(), 1);
            }
        }
    }

    void turn(std::span<const Pair> pairs, std::span<const gwfoe::Turn> turns) {
        gwfoe::turn_samples(signals_.real_rows(), window().length(), pairs, turns);
    }

  private:
    struct Stop {
        std::array<double, sums_per_pair> means{};
        double angle = 0;
    };

    // Old moments were measured behind turns that have since moved. So while the window grows, each
    // sweep forgets twice as fast as the one before, up to the rate of a full window.
    double kept() const {
        const double sweeps_done =
            2.0 * measured_ / std::max<Index>(1, outputs() * (outputs() - 1));
        const double haste = std::min(std::exp2(sweeps_done), memory() / window().samples());
        return std::pow(window().kept(), haste);
    }

    void assume_independent(const bss_estimate &start) {
        auto stop = cascade_.begin();
        for (Index sweep = 0; sweep < sweeps_; ++sweep) {
            for (const Pair &pair : tournament_.pairs()) {
                if (pair.plays) {
                    stop++->means = {fourth_moment(start, pair.p), 0, 1, 0,
                                     fourth_moment(start, pair.q)};
                }
            }
        }
    }

    gwfoe::Tournament tournament_;
    Index sweeps_; // the paper's K
    std::vector<Stop> cascade_;
    Index measured_ = 0;
    double last_largest_angle_ = 0;
    Strips signals_;
    Matrix<> turned_;
    Vector block_sums_;
};

std::unique_ptr<Learner> open(Job &job, const bss_stream_setup &setup) {
    return std::make_unique<Ajo>(job, setup);
}

// The cascade comes to rest once its window holds the samples several times over.
void run(Job &job) {
    replay<double>(job, make_tracker<Ajo>,
                   std::clamp<Index>(8 * job.state().samples, 100'000, 1'000'000));
}

const Stage ajo({.name = "ajo",
                 .help = "Separates a stream by a cascade of adaptive GWFOE turns",
                 .needs = BSS_WHITE,
                 .provides = BSS_SEPARATED,
                 .traits = BSS_TRAIT_IN_ORDER,
                 .options = pairwise_options,
                 .run = run,
                 .open = open});

} // namespace
} // namespace bss::streams
