// The element-wise part of OFORIA's pass.
#pragma once

#include "numerics/error.hpp"

namespace bss {

// The weighted sums for one output. With e = w (y^2 - 1), `scatter` sums e^2, and `batch_scatter`
// the squares of the totals of e over batches of consecutive samples.
enum PowerSum { third, sixth, scatter, batch_scatter, power_sums };

inline constexpr Index batch_length = 64;

// Sets cube = w y^3 and adds to the sums, for a length that is a multiple of batch_length.
void add_powers(const double *y, const double *weights, Index length, double *cube, double *sums);

} // namespace bss
