#include "src/stream/gate.hpp"

#include <functional>

namespace bss {
namespace {

// A flat channel that moves for less than this is a trigger or a glitch, and not a signal.
constexpr Index time_to_wake = 256;

} // namespace

Gate::Gate(std::vector<char> flat, double learned, double memory)
    : memory_(memory), learned_(learned), usual_(std::move(flat)), latest_(usual_),
      before_(usual_) {}

Gate::Verdict Gate::judge(Rows<const double> samples) {
    before_.swap(latest_);
    std::fill(latest_.begin(), latest_.end(), true);
    for (Index row = 0; row < samples.count; ++row) {
        const double *end = samples[row] + stretch;
        if (std::adjacent_find(samples[row], end, std::not_equal_to<>()) != end) {
            latest_[row % latest_.size()] = false;
        }
    }
    unchanged_ = stretch + (latest_ == before_ ? unchanged_ : 0);

    const bool silent = std::find(latest_.begin(), latest_.end(), 0) == latest_.end();
    usual_run_ = !silent && latest_ == usual_ ? usual_run_ + 1 : 0;
    if (usual_run_ >= 3) {
        learned_ += stretch;
        return Verdict::admit;
    }
    if (usual_run_ > 0 || silent || !has_lasted()) {
        return Verdict::refuse;
    }
    std::copy(latest_.begin(), latest_.end(), usual_.begin());
    learned_ = 0;
    return Verdict::restart;
}

// A channel that has stopped may come back, and is waited for as long as the window is worth.
bool Gate::has_lasted() const {
    const bool none_stopped =
        std::equal(latest_.begin(), latest_.end(), usual_.begin(), std::less_equal<>());
    return unchanged_ > (none_stopped ? time_to_wake : std::min(learned_, memory_));
}

} // namespace bss
