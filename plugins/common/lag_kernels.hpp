// The element-wise parts of passes with time lags. Lengths are multiples of BSS_TILE_MULTIPLE.
#pragma once

#include "numerics/error.hpp"

namespace bss {

// A lagged product takes the smaller weight: out[t] = min(w[t], w[t - lag]). Returns their sum.
double lagged_weights(const double *w, Index lag, Index length, double *out);

// sums[lag] += the sum of a[t] * b[t - lag], for each lag below `lags`.
void add_lagged_dots(const double *a, const double *b, Index lags, Index length, double *sums);

} // namespace bss
