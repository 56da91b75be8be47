// Fixed contrasts hardly see some sources, such as counts, and leave them mixed. The likelihood
// can have a saddle or a false peak there too, but the moments of a pair have none.
#pragma once

#include "common/job.hpp"

namespace bss {

struct Sampling {
    Index stride;
    bool mutes_idle; // since shared silences feign a mixed pair
};

// Turns the pairs among these rows of b whose third or fourth moments show that they are mixed,
// and says whether there were any. The outputs b * y are nearly white.
bool unmix_pairs(Job &job, Matrix<> &b, const std::vector<Index> &rows, Sampling sampling);

} // namespace bss
