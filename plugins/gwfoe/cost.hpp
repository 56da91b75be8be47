// The paper's rule (15) for choosing between JO and IJO, with the constants of these kernels.
#pragma once

#include <bss/plugin.h>

namespace bss::gwfoe {

// It counts operations, so that every run and thread count gets the same answer.
bool prefers_moments(const bss_state &state);

} // namespace bss::gwfoe
