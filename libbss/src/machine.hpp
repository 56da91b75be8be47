// What this process may use, container limits included.
#pragma once

#include "numerics/error.hpp"

namespace bss {

Index allowed_cores();
Index available_memory();

} // namespace bss
