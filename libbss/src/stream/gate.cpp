#include "src/stream/gate.hpp"

#include <functional>

namespace bss {
namespace {

// A flat channel that moves for less than this is a trigger or a glitch, and not a signal.
constexpr Index time_to_wake = 256;

// A channel this far below its usual range holds only a noise floor.
constexpr double faint = 1e-3;

// Steps of one size, up or down, follow the median, which no glitch can move far.
constexpr double median_step = 1.02;

} // namespace

Gate::Gate(std::vector<char> flat, double learned, double memory)
    : memory_(memory), learned_(learned), usual_(std::move(flat)), latest_(usual_), before_(usual_),
      ranges_(usual_.size()), usual_ranges_(ranges_) {}

Gate::Verdict Gate::judge(Rows<const double> samples) {
    find_flat_channels(samples);
    const bool is_constant = std::ranges::max(ranges_) == 0;
    usual_run_ = !is_constant && latest_ == usual_ ? usual_run_ + 1 : 0;
    if (usual_run_ >= 3) {
        learned_ += stretch;
        follow_ranges();
        return Verdict::admit;
    }
    if (usual_run_ > 0 || is_constant || !has_lasted()) {
        return Verdict::refuse;
    }
    // Channels that have stayed faint are the signal now.
    std::ranges::transform(ranges_, usual_.begin(), [](double range) { return range == 0; });
    std::ranges::fill(usual_ranges_, 0);
    learned_ = 0;
    return Verdict::restart;
}

void Gate::find_flat_channels(Rows<const double> samples) {
    std::ranges::fill(ranges_, 0);
    for (Index row = 0; row < samples.count; ++row) {
        double lowest = samples[row][0];
        double highest = lowest;
        for (Index t = 1; t < stretch; ++t) {
            lowest = std::min(lowest, samples[row][t]);
            highest = std::max(highest, samples[row][t]);
        }
        ranges_[row % ranges_.size()] += highest - lowest;
    }
    before_.swap(latest_);
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
        latest_[i] = ranges_[i] <= faint * usual_ranges_[i];
    }
    unchanged_ = stretch + (latest_ == before_ ? unchanged_ : 0);
}

void Gate::follow_ranges() {
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
        double &usual = usual_ranges_[i];
        const double step = ranges_[i] > usual ? median_step : 1 / median_step;
        usual = usual > 0 ? step * usual : ranges_[i];
    }
}

// A channel that has stopped may come back, and is waited for as long as the window is worth.
bool Gate::has_lasted() const {
    const bool none_stopped =
        std::equal(latest_.begin(), latest_.end(), usual_.begin(), std::less_equal<>());
    return unchanged_ > (none_stopped ? time_to_wake : std::min(learned_, memory_));
}

} // namespace bss
