// Fixed contrasts hardly see some skewed sources, such as counts, and leave them mixed. The
// likelihood can have a saddle or a false peak there too, but third moments have none.
#pragma once

#include "common/job.hpp"

namespace bss {

// Turns the pairs among these rows of b whose third moments show that they are mixed, and says
// whether there were any. The outputs b * y are nearly white.
bool unmix_skewed_pairs(Job &job, Matrix<> &b, std::span<const Index> rows, Index stride);

} // namespace bss
