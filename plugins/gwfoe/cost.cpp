#include "gwfoe/cost.hpp"

namespace bss::gwfoe {

bool prefers_moments(const bss_state &state) { return state.components < 20; }

} // namespace bss::gwfoe
