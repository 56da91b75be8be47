// Where AC-DC starts. It converges slowly when A is ill-conditioned, so the start matters.
#pragma once

#include "common/acdc.hpp"

namespace bss {

// The best of two orthogonal guesses and a few algebraic solutions, each exact if the set is.
template <class S> DiagonalFit<S> best_start(const AcdcSet &set, Index n);

} // namespace bss
