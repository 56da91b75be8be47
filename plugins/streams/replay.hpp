// Lets a streaming stage serve in a fit: a learner hears the samples as if they were live.
#pragma once

#include "streams/tracker.hpp"

namespace bss::streams {

template <class S>
using MakeTracker = std::unique_ptr<Tracker<S>> (*)(Job &, const bss_stream_setup &);

template <class Kind, class S = double>
std::unique_ptr<Tracker<S>> make_tracker(Job &job, const bss_stream_setup &setup) {
    return std::make_unique<Kind>(job, setup);
}

// Plays the samples whole, as often as it takes to reach `enough` of them, and applies the result.
template <class S> void replay(Job &job, MakeTracker<S> make, Index enough);

} // namespace bss::streams
