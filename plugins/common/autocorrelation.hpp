// The time structure of single outputs: autocorrelations, and the autoregressive model they give.
#pragma once

#include "common/job.hpp"

namespace bss {

// (i, lag): the weighted sum of y_i[t] conj(y_i[t - lag]) over the total weight, for y = matrix *
// outputs and lags from 0 to `order`. That divisor keeps the sequence positive definite.
template <class S> Matrix<S> autocorrelations(Job &job, const Matrix<S> &matrix, Index order);

// The filter, with a leading 1, that leaves the least power of a signal whose autocorrelations are
// r[0] to r[order]. It is shorter if fewer taps already predict the signal exactly.
template <class S> std::vector<S> prediction_error_filter(const S *r, Index order);

} // namespace bss
