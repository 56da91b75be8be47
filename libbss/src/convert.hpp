// Moves samples between the caller's arrays, of any type and strides, and tiles. A complex array
// has two tile rows for each channel; see parts.hpp. Nothing here allocates or locks.
#pragma once

#include "numerics/products.hpp"

namespace bss {

// tile[r][t] = (x[r][first + t] - shift[r]) * scale[r] for t < count, with no digits lost. Null
// stands for zeros as `shift`, and ones as `scale`.
void load_columns(const bss_view &x, Index first, Index count, const double *shift,
                  const double *scale, Rows<double> tile);
void load_columns(const bss_view &x, Index first, Index count, const double *shift,
                  const double *scale, Rows<float> tile);

// out[r][first + t] = tile[r][t], for t < count.
void store_columns(Rows<const double> tile, const bss_buffer &out, Index first, Index count);
void store_columns(Rows<const float> tile, const bss_buffer &out, Index first, Index count);

} // namespace bss
