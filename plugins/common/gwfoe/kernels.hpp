// The inner loops of the Jacobi drivers. Lengths are multiples of length_multiple.
#pragma once

#include "common/gwfoe/sweep.hpp"

namespace bss::gwfoe {

inline constexpr Index sums_per_pair = 5;

// Adds the weighted terms of each pair's PairMoments to its sums_per_pair sums.
void add_pair_moments(Rows<const double> y, const double *weights, Index length,
                      std::span<const Pair> pairs, double *sums);

inline PairMoments pair_moments(const double *sums, double weight) {
    return {sums[0] / weight, sums[1] / weight, sums[2] / weight, sums[3] / weight,
            sums[4] / weight};
}

void turn_samples(Rows<double> y, Index length, std::span<const Pair> pairs,
                  std::span<const Turn> turns);

inline constexpr Index sums_per_source = 3;

// Adds the weighted terms of each row's SourceMoments to its sums_per_source sums.
void add_source_moments(Rows<const double> y, const double *weights, Index length, double *sums);

inline constexpr Index block_size = 16;

// Gathers each block of a MomentTensor from its origins, and turns it. Threads would only slow
// this: each round reads what every other has just written.
void turn_blocks(const double *entries, const std::uint32_t *origins, std::span<const Turn> turns,
                 double *turned);

} // namespace bss::gwfoe
