// Where samples come from. A source hides those of weight 0 and numbers the rest from 0, so that a
// masked sample and a deleted one give the same sums.
#pragma once

#include "src/array.hpp"

#include <memory>

namespace bss {

// Samples that follow each other in time.
struct Run {
    const bss_view *samples;
    const bss_view *weights; // a row beside the samples, or null if they are all 1
    Index column;            // of the first sample, in those views
    Index length;
    Index first;    // its number
    Index segment;  // for messages: the segment, or -1 if there is only one
    Index position; // for messages: its place there, as the caller counts

    Index end() const { return first + length; }
};

// `count` stretches of `length` samples, `step` apart, laid side by side. The numbers are local,
// and may reach past either end of the source.
struct Selection {
    Index first;
    Index length;
    Index count = 1;
    Index step = 0;

    Index columns() const { return count * length; }
};

class Source {
  public:
    virtual ~Source() = default;

    // -1 for a source that has no blocks.
    Index channels() const { return channels_; }
    Index type() const { return type_; }

    // -1 until the end has been seen.
    Index samples() const { return samples_; }

    // How many samples are best asked for at once.
    virtual Index window_limit() const = 0;

    virtual void rewind() = 0;

    // Runs that hold the wanted samples, as far as they exist, each stretch with `history` earlier
    // ones. Windows follow each other in time, and each ends the one before.
    virtual std::span<const Run> window(const Selection &wanted, Index history) = 0;

  protected:
    Index channels_ = -1;
    Index type_ = 0;
    Index samples_ = -1;
};

std::unique_ptr<Source> memory_source(const bss_view *segments, const bss_view *weights,
                                      Index count);
std::unique_ptr<Source> callback_source(bss_read_fn read, bss_rewind_fn rewind, void *user);

// The first of the runs that ends after a sample.
inline auto run_holding(std::span<const Run> runs, Index sample) {
    return std::partition_point(runs.begin(), runs.end(),
                                [&](const Run &run) { return run.end() <= sample; });
}

// Checks that an array has this many channels, of this type.
void require_like(const bss_view &samples, Index channels, Index type, const char *name);

// Checks the weights of a block, which may have NULL data, and makes them a row.
bss_view checked_weights(const bss_view &weights, Index length);

// The next stretch of nonzero weights from `from` on; it is empty at the end. `position` is where
// the caller counts the row to start.
struct Stretch {
    Index begin, end;
    bool all_ones;
};
Stretch next_stretch(const bss_view &weights, Index from, Index position);

} // namespace bss
