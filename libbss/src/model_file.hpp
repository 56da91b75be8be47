// The text of a model file; docs/model-files.md describes it.
#pragma once

#include "src/model.hpp"

namespace bss {

std::string model_to_json(const bss_model &model);

// Throws BSS_ERROR_FORMAT.
bss_model model_from_json(std::string_view json);

bool is_utf8(const char *name);

} // namespace bss
