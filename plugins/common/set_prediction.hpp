// The interference that is left after a joint diagonalisation. docs/methods/time-structure.md has
// the formulas for lagged and block covariances.
#pragma once

#include "common/job.hpp"

namespace bss {

// Applies a joint diagonaliser, whose rows have unit length, and predicts the interference if the
// set allows. `covariance_weight` is what the solver gave the covariance: infinite for a rotation.
template <class S>
void apply_diagonalizer(Job &job, const Matrix<S> &diagonalizer,
                        double covariance_weight = std::numeric_limits<double>::infinity());

} // namespace bss
