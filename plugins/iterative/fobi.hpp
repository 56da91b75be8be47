// FOBI (Cardoso, 1989): the eigenvectors of E[|y|^2 y y^H] sort white sources by their kurtosis.
#pragma once

#include "common/stage.hpp"

namespace bss {

inline constexpr bss_option start_option = word_option(
    "start", "auto", "auto given",
    "'auto' goes on from an earlier separator or finds its own start, and leaves saddle points; "
    "'given' runs the bare textbook iteration from the outputs as they are");

inline bool is_textbook(const Job &job) { return job.word("start") == "given"; }

inline bool finds_own_start(const Job &job) {
    return !is_textbook(job) && (job.state().facts & BSS_SEPARATED) == 0;
}

// FOBI's rotation, or the identity if the start is given. FOBI cannot tell like sources apart, but
// it keeps spiky and flat ones from cancelling in a contrast, and it does not depend on how the
// channels were mixed.
template <class S> Matrix<S> starting_rotation(Job &job);

} // namespace bss
