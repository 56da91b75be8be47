// The first pass of every fit: it counts and checks the samples, and finds their mean and
// covariance.
#pragma once

#include "src/engine.hpp"

namespace bss {

// Over all ranks.
struct Survey {
    Index samples = 0;
    double effective_samples = 0;
    Matrix<> covariance;
    Vector rounding; // see bss_state
};

// Also sets the engine's preparation and share. `steps` is empty if the caller stated none.
Survey survey(Engine &engine, Source &source, Collective &collective, Index channels, Index type,
              const Vector &steps);

// The covariance of the engine's outputs, about zero, for when a filter has changed it.
Matrix<> measure_covariance(Engine &engine, Collective &collective, Index rows, bool is_complex);

// Refuses a shape that no pipeline can fit. `samples` is -1 if it is not yet known.
void require_enough_samples(Index channels, Index samples);

} // namespace bss
