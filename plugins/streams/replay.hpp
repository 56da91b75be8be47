// Lets a streaming stage serve in a fit: a learner hears the samples as if they were live.
#pragma once

#include "common/stage.hpp"

namespace bss::streams {

// Plays the samples whole, as often as it takes to reach `enough` of them, and applies the result.
template <class S> void replay(Job &job, Open open, Index enough);

} // namespace bss::streams
