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

using gwfoe::MomentTensor;

// Each block starts from the last solution. A sweep of smaller angles than this leaves errors far
// below the moments' own, and the limit on sweeps bounds the time of a push.
constexpr double small_angle = 0.02;
constexpr int most_sweeps = 3;

// The columns that FourthMoments takes at once, to stay in the cache.
constexpr Index tile_length = 2 * BSS_TILE_MULTIPLE;

class Aijo final : public Pairwise {
  public:
    Aijo(Job &job, const bss_stream_setup &setup)
        : Pairwise(job, setup), constant_(outputs()),
          basis_change_(job, constant_ + 1), whole_{{job, constant_ + 1},
                                                    {setup.channels, outputs()}},
          young_(whole_), tournament_(outputs(), constant_ + 1), kernel_(constant_ + 1),
          block_sums_(kernel_.size()), signals_(constant_ + 1, window().length()),
          scratch_(kernel_.scratch_rows(), tile_length), change_(constant_ + 1, constant_ + 1) {
        std::fill_n(signals_.row(constant_), window().length(), 1);
        whole_.tensor.for_each([&](Index i, Index j, Index k, Index l, double &) {
            places_.push_back({static_cast<std::uint32_t>(kernel_.index(i, j, k, l)),
                               static_cast<std::uint32_t>(MomentTensor::position(i, j, k, l))});
        });
        if (window().samples() > 0) {
            assume_independent(*setup.start);
        }
    }

    bss_estimate learn(const Tile<double> &block) noexcept override {
        write_white(block, signals_.real_rows().slice(0, outputs()));
        sum_block();
        if (is_exact()) {
            follow_window();
        } else {
            whole_.tensor.scale(window().kept());
            add_block_to(whole_.tensor);
        }

        const auto angle = [&](const gwfoe::Pair &pair, const gwfoe::PairMoments &moments) {
            return is_live(pair.p) && is_live(pair.q) ? estimator().angle(moments) : 0;
        };
        for (int sweep = 0; sweep < most_sweeps; ++sweep) {
            if (tournament_.sweep(whole_.tensor, angle, rows()) < small_angle) {
                break;
            }
        }
        write_mixing(whole_.mixing);
        measure_kurtosis();
        return estimate(rows());
    }

    void forget() noexcept override {
        Pairwise::forget();
        for (Moments *moments : {&whole_, &young_}) {
            moments->tensor.clear();
            fill(moments->mixing, 0);
        }
    }

  private:
    // The moments of some signals, and the matrix that makes x - mean of those signals.
    struct Moments {
        MomentTensor tensor;
        Matrix<> mixing;
    };

    // Where a moment is among the sums of a block, and in a tensor.
    struct Place {
        std::uint32_t sum, entry;
    };

    void sum_block() {
        std::fill(block_sums_.begin(), block_sums_.end(), 0);
        for (Index t = 0; t < window().length(); t += tile_length) {
            kernel_.add(signals_.real_rows().shifted(t), window().shares() + t,
                        std::min(tile_length, window().length() - t), scratch_.real_rows(),
                        block_sums_.data());
        }
    }

    void add_block_to(MomentTensor &tensor) const {
        for (const Place &place : places_) {
            tensor[place.entry] += block_sums_[place.sum];
        }
    }

    // Does to the fourth moments what the window has just done to the covariance.
    void follow_window() {
        if (window().renewal() > 0) {
            std::swap(whole_, young_);
            whole_.tensor.scale(window().renewal());
            young_.tensor.clear();
        }
        carry_over(whole_);
        add_block_to(whole_.tensor);
        if (window().has_young()) {
            carry_over(young_);
            add_block_to(young_.tensor);
            write_mixing(young_.mixing);
        }
    }

    // Scales earlier samples to their new share of the window, and makes their moments those of
    // the new signals, which are rows * (mixing * old signals - shift).
    void carry_over(Moments &moments) {
        const double scale = std::pow(window().kept(), 0.25);
        fill(change_, 0);
        for (Index i = 0; i < outputs(); ++i) {
            for (Index channel = 0; channel < rows().cols(); ++channel) {
                const double factor = scale * rows()(i, channel);
                add_row(change_.row(i), factor, moments.mixing.row(channel), outputs());
                change_(i, constant_) -= factor * window().shift()(channel, 0);
            }
        }
        change_(constant_, constant_) = scale;
        basis_change_.apply(change_, moments.tensor);
    }

    void measure_kurtosis() {
        for (Index i = 0; i < outputs(); ++i) {
            const double second = whole_.tensor[MomentTensor::position(i, i, constant_, constant_)];
            const double fourth = whole_.tensor[MomentTensor::position(i, i, i, i)];
            kurtosis_[i] =
                is_live(i) ? fourth / square(second) - 3 : std::numeric_limits<double>::quiet_NaN();
        }
    }

    void assume_independent(const bss_estimate &start) {
        whole_.tensor.for_each([&](Index i, Index j, Index k, Index l, double &moment) {
            moment = i == l && i != constant_ ? fourth_moment(start, i) : i == j && k == l;
        });
        set_times_adjoint(window().covariance(), rows(), whole_.mixing);
    }

    Index constant_; // its place among the signals
    BasisChange basis_change_;
    Moments whole_, young_; // of the window, and of its youngest generation
    gwfoe::Tournament tournament_;
    FourthMoments kernel_;
    Vector block_sums_;
    std::vector<Place> places_;
    Strips signals_, scratch_;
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
                  .run = [](Job &job) { replay<double>(job, make_tracker<Aijo>, 10'000); },
                  .open = open});

} // namespace
} // namespace bss::streams
