#pragma once

#include <nlohmann/json.hpp>

namespace bss::cli {

using Json = nlohmann::ordered_json;

// Names come from files, and may be in any encoding.
inline std::string to_text(const Json &json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

} // namespace bss::cli
