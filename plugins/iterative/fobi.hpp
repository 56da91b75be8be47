// FOBI (Cardoso, 1989): the eigenvectors of E[|y|^2 y y^H] sort white sources by their kurtosis.
#pragma once

#include "common/stage.hpp"

namespace bss {

inline constexpr bss_option start_option =
    word_option("start", "auto", "auto given",
                "'given' runs the textbook iteration from the outputs as they are; 'auto' does so "
                "after another separator or a start model, and otherwise finds a better start");

inline bool finds_own_start(const Job &job) {
    return job.word("start") == "auto" && (job.state().facts & BSS_SEPARATED) == 0;
}

// FOBI's rotation, or the identity if the start is given. FOBI cannot tell like sources apart, but
// it keeps spiky and flat ones from cancelling in a contrast, and it does not depend on how the
// channels were mixed.
template <class S> Matrix<S> starting_rotation(Job &job);

} // namespace bss
