// Time lags or changing variance can separate a pair far better than its densities do. A step of
// `score` would then only add its own statistical error.
#pragma once

#include "common/job.hpp"
#include "score/score_function.hpp"

namespace bss {

// 1 for each pair of the outputs b * y that the scores prove to be still mixed, else 0.
Matrix<> pairs_still_mixed(Job &job, const Matrix<> &b, std::span<const ScoreFunction> scores);

} // namespace bss
