// The element-wise parts of passes with time lags. Lengths are multiples of BSS_TILE_MULTIPLE.
#pragma once

#include "numerics/error.hpp"

namespace bss {

// A lagged product takes the smaller weight: out[t] = min(w[t], w[t - lag]). Returns their sum.
double lagged_weights(const double *w, Index lag, Index length, double *out);

// The sum of w[t] * a[t] * b[t].
double weighted_dot(const double *w, const double *a, const double *b, Index length);

} // namespace bss
