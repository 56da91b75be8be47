// Tells the directions that hold signal from those that hold only rounding noise.
#pragma once

#include "common/job.hpp"

namespace bss {

// The principal axes of the standardised outputs, down to the rank.
template <class S> struct Subspace {
    Vector deviations; // of each output; 0 if it is flat
    Vector variances;  // along each axis
    Matrix<S> axes;
};

// Notes why the rank is low, if it is. `step` is a quantisation step that the host may not know of.
template <class S> Subspace<S> signal_subspace(Job &job, double step);

} // namespace bss
