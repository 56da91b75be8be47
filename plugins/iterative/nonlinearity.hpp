// The fixed nonlinearities of `fastica` and `picard`, on one row of a tile. Each writes its values
// times the weights, and adds weighted sums.
#pragma once

#include "numerics/products.hpp"

namespace bss {

// g(y) is tanh y, y exp(-y^2 / 2) or y^3. For complex y it is g(|y|) y / |y|.
enum class Contrast { logcosh, exp, cube };

// The places in `sums` of |g|^2, dg/dy, and the two parts of dg/dy*, which real outputs lack.
enum ContrastSum : Index { sum_power, sum_slope, sum_twist_real, sum_twist_imag, contrast_sums };

void apply_contrast(Contrast contrast, const float *y, const float *weights, Index length, float *g,
                    double *sums);

// The imaginary parts of y and g lie `imag` elements after the real ones.
void apply_complex_contrast(Contrast contrast, const float *y, const float *weights, Index length,
                            Index imag, float *g, double *sums);

// Writes tanh y and its slope. Adds log(2 cosh y) to sums[0] and the slope to sums[1].
// `unweighted` is as in a tile.
void apply_log_cosh(const float *y, const float *weights, bool unweighted, Index length,
                    float *tanh, float *slope, double *sums);
void apply_log_cosh(const double *y, const double *weights, bool unweighted, Index length,
                    double *tanh, double *slope, double *sums);

// Writes |y| sqrt(weight), and adds |y| to *sum. `imag` is as above, or 0 for a real y.
void take_magnitudes(const float *y, const float *weights, Index length, Index imag,
                     float *magnitudes, double *sum);

// Writes the weights times (the sum of squares down each column of y, less `mean`).
void take_excess_powers(Rows<const float> y, float mean, const float *weights, Index length,
                        float *excess);

} // namespace bss
