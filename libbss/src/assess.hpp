// The last pass of every fit: the shape of each output, and from it the report on the components.
#pragma once

#include "src/state.hpp"

namespace bss {

// Makes the outputs those of a model, and fills in their kurtosis and predicted interference.
void assess(State &state);

// Adds a note on the components, in their final order, that cannot be separated.
void note_inseparable(Report &report);

} // namespace bss
