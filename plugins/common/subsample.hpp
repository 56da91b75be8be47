// Early steps of an iteration need only some of the samples.
#pragma once

#include "common/job.hpp"

namespace bss {

// The Pass::subsample that leaves at least `wanted` samples. It is odd, so that it does not keep
// step with signals whose period is a power of two.
inline Index stride_for(const Job &job, double wanted) {
    const auto stride = static_cast<Index>(job.state().effective_samples / wanted);
    return std::max<Index>(1, stride - 1) | 1;
}

// The effective number of samples in a pass with this stride.
inline double samples_at(const Job &job, Index stride) {
    return job.state().effective_samples / static_cast<double>(stride);
}

} // namespace bss
