// Keeps silence and dropouts from a learner. They are not the mixture that the other samples are,
// and would spoil its window for as long as it remembers them.
//
// The gate looks at short stretches and asks which channels are flat, or nearly. It admits a
// stretch if the answer is the usual one, there and on both sides. An answer that lasts becomes the
// usual one.
#pragma once

#include "numerics/matrix.hpp"
#include "numerics/products.hpp"

namespace bss {

class Gate {
  public:
    static constexpr Index stretch = 32;

    enum class Verdict {
        admit,  // the stretch before the one just judged
        refuse, // likewise
        restart // refuse it, and forget the earlier ones too: the channels have changed for good
    };

    // `flat` marks the channels that were flat in the `learned` samples that a learner starts with.
    Gate(std::vector<char> flat, double learned, double memory);

    // Takes a stretch that is laid out like a tile.
    Verdict judge(Rows<const double> samples);

  private:
    void find_flat_channels(Rows<const double> samples);
    void follow_ranges();
    bool has_lasted() const;

    double memory_;
    double learned_;
    std::vector<char> usual_, latest_, before_;
    Vector ranges_, usual_ranges_; // of each channel's values within a stretch
    Index unchanged_ = 0;          // the samples for which `latest_` has been the answer
    Index usual_run_ = 1; // the stretches in a row with the usual answer; the start counts as one
};

} // namespace bss
