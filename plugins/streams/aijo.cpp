// Adaptive initialised Jacobi optimisation: running moments (16), and IJO's sweeps on them.
//
// The moments are those of the outputs and a constant 1, so they hold orders 1 to 4, and a change
// of mean or of whitener is one change of basis.
#include "common/fourth_moments.hpp"
#include "streams/basis_change.hpp"
#include "streams/pairwise.hpp"
#include "streams/replay.hpp"

namespace bss::streams {
namespace {

// Each block starts from the last solution. A sweep of smaller angles than this leaves errors far
// below the moments' own, and the limit on sweeps bounds the time of a push.
constexpr double small_angle = 0.02;
constexpr int most_sweeps = 3;

// The columns that FourthMoments takes at once, to stay in the cache.
constexpr Index tile_length = 2 * BSS_TILE_MULTIPLE;

class Aijo final : public Pairwise {
  public:
    Aijo(Job &job, const bss_stream_setup &setup)
        : Pairwise(job, setup), constant_(outputs()), basis_change_(job, constant_ + 1),
          tensor_(job, constant_ + 1), tournament_(outputs(), constant_ + 1),
          moments_(constant_ + 1), block_sums_(moments_.size()),
          signals_(constant_ + 1, window().length()),
          scratch_(moments_.scratch_rows(), tile_length), mixing_(setup.channels, outputs()),
          change_(constant_ + 1, constant_ + 1) {
        std::fill_n(signals_.row(constant_), window().length(), 1);
        tensor_.for_each([&](Index i, Index j, Index k, Index l, double &) {
            places_.push_back({static_cast<std::uint32_t>(moments_.index(i, j, k, l)),
                               static_cast<std::uint32_t>(tensor_.position(i, j, k, l))});
        });
        if (window().samples() > 0) {
            assume_independent(*setup.start);
        }
    }

    bss_estimate learn(const Tile<double> &block) noexcept override {
        write_white(block, rows_of(signals_).slice(0, outputs()));
        age_moments();
        add_block_moments();

        const auto angle = [&](const gwfoe::Pair &pair, const gwfoe::PairMoments &moments) {
            return is_live(pair.p) && is_live(pair.q) ? estimator().angle(moments) : 0;
        };
        for (int sweep = 0; sweep < most_sweeps; ++sweep) {
            if (tournament_.sweep(tensor_, angle, rows()) < small_angle) {
                break;
            }
        }

        write_mixing(mixing_);
        for (Index i = 0; i < outputs(); ++i) {
            const double variance = tensor_[tensor_.position(i, i, constant_, constant_)];
            kurtosis_[i] = is_live(i) ? tensor_[tensor_.position(i, i, i, i)] / square(variance) - 3
                                      : std::numeric_limits<double>::quiet_NaN();
        }
        return estimate(rows());
    }

    void forget() noexcept override {
        Pairwise::forget();
        tensor_.clear();
    }

  private:
    // Where a moment is among the sums of a block, and in the tensor.
    struct Place {
        std::uint32_t sum, entry;
    };

    // Scales the earlier samples' moments to their new share of the window. Exact whitening also
    // makes them those of the new signals, which are rows * (mixing * old signals - shift).
    void age_moments() {
        if (!is_exact()) {
            tensor_.scale(window().kept());
            return;
        }
        const double scale = std::pow(window().kept(), 0.25);
        fill(change_, 0);
        for (Index i = 0; i < outputs(); ++i) {
            for (Index channel = 0; channel < mixing_.rows() && scale > 0; ++channel) {
                const double factor = scale * rows()(i, channel);
                add_row(change_.row(i), factor, mixing_.row(channel), outputs());
                change_(i, constant_) -= factor * window().shift()(channel, 0);
            }
        }
        change_(constant_, constant_) = scale;
        basis_change_.apply(change_, tensor_);
    }

    void add_block_moments() {
        std::fill(block_sums_.begin(), block_sums_.end(), 0);
        for (Index t = 0; t < window().length(); t += tile_length) {
            moments_.add(rows_of(signals_).shifted(t), window().shares() + t,
                         std::min(tile_length, window().length() - t), rows_of(scratch_),
                         block_sums_.data());
        }
        for (const Place &place : places_) {
            tensor_[place.entry] += block_sums_[place.sum];
        }
    }

    void assume_independent(const bss_estimate &start) {
        tensor_.for_each([&](Index i, Index j, Index k, Index l, double &moment) {
            moment = i == l && i != constant_ ? fourth_moment(start, i) : i == j && k == l;
        });
        const Index channels = mixing_.rows();
        set_times_adjoint(Matrix<>(channels, channels, start.covariance), rows(), mixing_);
    }

    Index constant_; // its place among the signals
    BasisChange basis_change_;
    gwfoe::MomentTensor tensor_;
    gwfoe::Tournament tournament_;
    FourthMoments moments_;
    Vector block_sums_;
    std::vector<Place> places_;
    Strips signals_, scratch_;
    Matrix<> mixing_; // of the signals that the tensor describes
    Matrix<> change_;
};

std::unique_ptr<Learner> open(Job &job, const bss_stream_setup &setup) {
    return std::make_unique<Aijo>(job, setup);
}

const Stage aijo({.name = "aijo",
                  .help = "Separates a stream by GWFOE sweeps on its running fourth moments",
                  .needs = BSS_WHITE,
                  .provides = BSS_SEPARATED,
                  .traits = BSS_TRAIT_IN_ORDER,
                  .options = pairwise_options,
                  .run = [](Job &job) { replay<double>(job, open, 10'000); },
                  .open = open});

} // namespace
} // namespace bss::streams
