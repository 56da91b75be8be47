// Samples in the caller's memory, and the checks that every source shares.
#include "src/source.hpp"

#include <limits>

namespace bss {
namespace {

class MemorySource final : public Source {
  public:
    MemorySource(const bss_view *segments, const bss_view *weights, Index count) : weights_(count) {
        channels_ = checked_view(segments, "x").rows;
        type_ = segments->type;
        samples_ = 0;
        for (Index s = 0; s < count; ++s) {
            const bss_view &segment = checked_view(segments + s, "a segment");
            require_like(segment, channels_, type_, "a segment");
            weights_[s] =
                checked_weights(weights != nullptr ? weights[s] : bss_view{}, segment.cols);
            for (Stretch found = next_stretch(weights_[s], 0, 0); found.begin < found.end;
                 found = next_stretch(weights_[s], found.end, 0)) {
                runs_.push_back({.samples = &segment,
                                 .weights = found.all_ones ? nullptr : &weights_[s],
                                 .column = found.begin,
                                 .length = found.end - found.begin,
                                 .first = samples_,
                                 .segment = count > 1 ? s : -1,
                                 .position = found.begin});
                samples_ = runs_.back().end();
            }
        }
    }

    Index window_limit() const override { return std::numeric_limits<Index>::max(); }
    void rewind() override {}
    std::span<const Run> window(const Selection &, Index) override { return runs_; }

  private:
    std::vector<bss_view> weights_;
    std::vector<Run> runs_;
};

} // namespace

std::unique_ptr<Source> memory_source(const bss_view *segments, const bss_view *weights,
                                      Index count) {
    if (count < 1) {
        throw Error(BSS_ERROR_ARGUMENT, "there are no samples: the number of segments is ", count);
    }
    return std::make_unique<MemorySource>(segments, weights, count);
}

void require_like(const bss_view &samples, Index channels, Index type, const char *name) {
    if (samples.rows != channels) {
        throw Error(BSS_ERROR_ARGUMENT, name, " has ", samples.rows,
                    " channels, but the first has ", channels);
    }
    if (samples.type != type) {
        throw Error(BSS_ERROR_ARGUMENT, name, " has another element type than the first");
    }
}

bss_view checked_weights(const bss_view &weights, Index length) {
    if (weights.data == nullptr) {
        return {nullptr, BSS_F64, 1, length, 0, 0};
    }
    const bss_view row = checked_vector(&weights, "weights", length);
    require_shape(row, "weights", 1, length, false);
    return row;
}

Stretch next_stretch(const bss_view &weights, Index from, Index position) {
    if (weights.data == nullptr) {
        return {from, weights.cols, true};
    }
    Stretch found{from, from, true};
    for (; found.end < weights.cols; ++found.end) {
        const double weight = element(weights, 0, found.end).real();
        if (!(weight >= 0) || std::isinf(weight)) {
            throw Error(BSS_ERROR_DATA, "the weight of sample ", position + found.end,
                        " (counted from 0) is ", weight,
                        "; weights must be finite and not negative");
        }
        if (weight > 0) {
            found.all_ones &= weight == 1;
        } else if (found.begin == found.end) {
            ++found.begin;
        } else {
            break;
        }
    }
    return found;
}

} // namespace bss
