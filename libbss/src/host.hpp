// Runs one stage, and serves it through the plugin interface.
#pragma once

#include "src/descriptor.hpp"

namespace bss {

class State;

// Lets the stage refuse its options.
void check_step(const Step &step);

// Returns what a shorthand stands for.
std::string run_step(const Step &step, State &state);

// Opens a streaming stage, which may allocate this many bytes. The caller destroys the learner.
bss_learner open_step(const Step &step, const bss_stream_setup &setup, Index memory_budget);

} // namespace bss
