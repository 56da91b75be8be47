// Runs one stage, and serves it through the plugin interface.
#pragma once

#include "src/descriptor.hpp"

namespace bss {

class State;

// Lets the stage refuse its options.
void check_step(const Step &step);

// Returns what a shorthand stands for.
std::string run_step(const Step &step, State &state);

} // namespace bss
