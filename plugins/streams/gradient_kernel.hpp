// The work on B for one sample of the relative gradient. Rows are a multiple of 8 long.
#pragma once

#include "numerics/products.hpp"

namespace bss::streams {

// Each row b of `rows` becomes keep * b + the sum over r of (b . along[r]) * towards[r], for two
// or four r.
void update_rows(Rows<double> rows, double keep, Rows<const double> along,
                 Rows<const double> towards, Index length);

} // namespace bss::streams
