#include "formats/strings.hpp"

#include "json.hpp"

namespace bss::cli {

std::string valid_utf8(std::string_view text) { return Json::parse(to_text(text)); }

} // namespace bss::cli
