// FOBI (Cardoso, 1989): the eigenvectors of E[|y|^2 y y^H] sort white sources by their kurtosis.
#pragma once

#include "common/job.hpp"

namespace bss {

// It cannot tell like sources apart, but it keeps spiky and flat ones from cancelling in a
// contrast. It also makes the start independent of how the channels were mixed.
template <class S> Matrix<S> fobi_rotation(Job &job);

} // namespace bss
