// Small operations on ASCII text that leave all other bytes alone.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace bss::cli {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view trimmed(std::string_view text, std::string_view padding = " \t") {
    const auto first = text.find_first_not_of(padding);
    return first == std::string_view::npos
               ? std::string_view()
               : text.substr(first, text.find_last_not_of(padding) - first + 1);
}

inline std::string lowercase(std::string_view text) {
    std::string lower(text);
    for (char &c : lower) {
        c = c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
    }
    return lower;
}

template <class Range> bool is_among(std::string_view word, const Range &words) {
    return std::ranges::find(words, word) != std::end(words);
}

// The number that is the whole of `text`, if there is one.
template <class Number> std::optional<Number> number_in(std::string_view text) {
    Number value{};
    const char *end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

// Text from a file, with the control characters that a terminal or XML would act on blanked.
inline std::string printable(std::string_view text) {
    std::string safe(text);
    std::ranges::replace_if(
        safe, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    return safe;
}

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

} // namespace bss::cli
