#include "formats/text.hpp"

#include "formats/strings.hpp"

#include <cmath>
#include <csv.h>
#include <fast_float/fast_float.h>

namespace bss::cli::text {
namespace {

constexpr Index chunk_bytes = 1 << 18;
constexpr std::size_t max_line_bytes = 1 << 24, max_quoted_bytes = 1 << 16;
enum Mark { line_feed, carriage_return, quote };

// The end of the finite number that starts at `at`, or null.
const char *scan_number(const char *at, const char *end, char decimal, double &value) {
    const fast_float::parse_options options(fast_float::chars_format::general, decimal);
    // The signs of a signal are random, so a branch on them would be mispredicted half the time.
    constexpr std::array signs{1.0, -1.0};
    const int negative = *at == '-';
    const char *digits = at + negative;
    const auto [stop, error] = fast_float::from_chars_advanced(digits, end, value, options);
    value *= signs[negative];
    return error == std::errc() && std::isfinite(value) && *digits != '-' ? stop : nullptr;
}

bool is_number(std::string_view field, char decimal, double &value) {
    const char *end = field.data() + field.size();
    return !field.empty() && scan_number(field.data(), end, decimal, value) == end;
}

void replace_all(std::string &text, std::string_view from, char to) {
    for (auto at = text.find(from); at != text.npos; at = text.find(from, at + 1)) {
        text[at] = to;
        text.erase(at + 1, from.size() - 1);
    }
}

// Takes the marks out of "1,234.5" or "1 234". A lone "1,234" is ambiguous, and stays.
void ungroup(std::string &digits, char decimal) {
    const char mark = decimal == '.' ? ',' : '.';
    const std::size_t first = digits.find_first_of(std::string{mark, ' ', '\''});
    const std::size_t end = std::min(digits.find(decimal), digits.size());
    const std::size_t lead = digits.starts_with('-') ? 1 : 0;
    if (first >= end || first == lead || first > lead + 3 || (end - first) % 4 != 0 ||
        (digits[first] == mark && end == digits.size())) {
        return;
    }
    std::string plain = digits.substr(0, first);
    for (std::size_t at = first; at < end; at += 4) {
        if (digits[at] != digits[first]) {
            return;
        }
        plain += digits.substr(at + 1, 3);
    }
    digits = plain + digits.substr(end);
}

// A number as a spreadsheet displays it or Fortran prints it, in plain form.
std::string plain_form(std::string_view field, char decimal) {
    std::string digits(field.substr(field.starts_with('+') ? 1 : 0));
    replace_all(digits, "\u2212", '-');
    replace_all(digits, "\u00a0", ' ');
    replace_all(digits, "\u202f", ' ');
    if (digits.find("D+") != digits.npos || digits.find("D-") != digits.npos) {
        replace_all(digits, "D", 'e');
    }
    digits = std::string(trimmed(digits));
    if (digits.size() > 2 && digits.front() == '(' && digits.back() == ')') {
        digits = cat('-', digits.substr(1, digits.size() - 2));
    } else if (digits.ends_with('-')) {
        std::rotate(digits.begin(), digits.end() - 1, digits.end());
    }
    ungroup(digits, decimal);
    return digits;
}

} // namespace

Lines::Lines(const File &file) : file_(file), size_(file.size()) {
    refill();
    if (buffer_.starts_with("\xef\xbb\xbf")) {
        start_ = 3;
    }
}

bool Lines::refill() {
    const Index kept = Index(buffer_.size() - start_);
    const Index bytes = std::min(std::max(chunk_bytes, kept), size_ - offset_);
    if (bytes == 0) {
        return false;
    }
    if (std::size_t(kept) > max_line_bytes) {
        bad_data(file_.name(), ": line ", next_number_, " is longer than 16 MB");
    }
    std::memmove(buffer_.data(), buffer_.data() + start_, kept);
    buffer_.resize(kept + bytes);
    file_.read(offset_, &buffer_[kept], bytes);
    offset_ += bytes;
    start_ = 0;
    found_ = {};
    return true;
}

// The position of the mark at or after `from`, or the size of the buffer.
std::size_t Lines::find(int mark, std::size_t from) {
    std::size_t &found = found_[mark];
    if (found < from || found == 0) {
        found = std::min(buffer_.find("\n\r\""[mark], from), buffer_.size());
    }
    return found;
}

std::size_t Lines::line_end() {
    const std::string_view bounds = ",;|\t \r\n";
    for (std::size_t at = start_;;) {
        const std::size_t end = std::min(find(line_feed, at), find(carriage_return, at));
        const std::size_t opening = find(quote, at);
        if (opening >= end) {
            return end;
        }
        at = opening + 1;
        if (opening != start_ && bounds.find(buffer_[opening - 1]) == bounds.npos) {
            continue;
        }
        // A quote that opens a field and is never properly closed is just a character.
        const std::string_view rest = std::string_view(buffer_).substr(at, max_quoted_bytes);
        std::size_t closing = rest.find('"');
        while (closing != rest.npos && rest.substr(closing + 1).starts_with('"')) {
            closing = rest.find('"', closing + 2);
        }
        if (closing != rest.npos &&
            (closing + 1 == rest.size() || bounds.find(rest[closing + 1]) != bounds.npos)) {
            at += closing + 1;
        }
    }
}

bool Lines::next(std::string_view &line) {
    std::size_t end = line_end();
    // Enough must follow a line to tell whether its quotes close.
    while (end + max_quoted_bytes >= buffer_.size() && refill()) {
        end = line_end();
    }
    if (start_ >= buffer_.size()) {
        return false;
    }
    line = std::string_view(buffer_).substr(start_, end - start_);
    number_ = next_number_;
    next_number_ += 1 + (line.find('\n') == line.npos ? 0 : std::ranges::count(line, '\n'));
    const bool crlf = buffer_[end] == '\r' && buffer_[end + 1] == '\n';
    start_ = std::min(end + (crlf ? 2 : 1), buffer_.size());
    return true;
}

std::span<const std::string_view> Fields::split(std::string_view line, char separator) {
    fields_.clear();
    if (line.find('"') != line.npos) {
        split_quoted(line, separator);
    } else if (separator == ' ') {
        for (line = trimmed(line); !line.empty();) {
            fields_.push_back(line.substr(0, line.find_first_of(" \t")));
            line = trimmed(line.substr(fields_.back().size()));
        }
    } else {
        for (std::size_t start = 0, end = 0; end != line.npos; start = end + 1) {
            end = line.find(separator, start);
            fields_.push_back(trimmed(line.substr(start, end - start)));
        }
    }
    return fields_;
}

void Fields::split_quoted(std::string_view line, char separator) {
    std::string spaced;
    if (separator == ' ') {
        spaced = line;
        std::ranges::replace(spaced, '\t', ' ');
        line = spaced;
    }
    // Between runs of spaces, only a quoted field can be empty.
    csv_parser parser{};
    csv_init(&parser, separator == ' ' ? CSV_EMPTY_IS_NULL : 0);
    csv_set_delim(&parser, separator);
    csv_set_term_func(&parser, [](unsigned char) { return 0; });
    const auto add = [](void *field, std::size_t size, void *list) {
        if (field != nullptr) {
            static_cast<std::vector<std::string> *>(list)->emplace_back(static_cast<char *>(field),
                                                                        size);
        }
    };
    unquoted_.clear();
    csv_parse(&parser, line.data(), line.size(), add, nullptr, &unquoted_);
    csv_fini(&parser, add, nullptr, &unquoted_);
    csv_free(&parser);
    for (const std::string &field : unquoted_) {
        fields_.push_back(trimmed(field));
    }
}

std::string in_quotes(std::string_view field) {
    std::string text(2 * field.size() + 2, '"');
    text.resize(
        csv_write(text.data(), text.size(), field.empty() ? "" : field.data(), field.size()));
    return text;
}

Cell Cell::parse(std::string_view field, char decimal) {
    constexpr std::array gaps{"",      "-",       "--",    "?",       ".",      "na",
                              "n/a",   "nan",     "-nan",  "null",    "none",   "#n/a",
                              "#num!", "#value!", "#ref!", "#div/0!", "\u2212", "\u2013"};
    constexpr std::size_t longest = 64;
    double value = 0;
    if (is_number(field, decimal, value) ||
        (field.size() <= longest && std::ranges::any_of(field, is_digit) &&
         is_number(plain_form(field, decimal), decimal, value))) {
        return {number, value};
    }
    return {field.size() <= longest && is_among(lowercase(field), gaps) ? missing : word, NAN};
}

[[gnu::flatten]] bool parse_plain_row(std::string_view line, Dialect dialect,
                                      std::span<double> values) {
    const char *at = line.data(), *end = at + line.size();
    const auto skip_padding = [&] {
        while (at != end && (*at == ' ' || (*at == '\t' && dialect.separator != '\t'))) {
            ++at;
        }
    };
    for (double &value : values) {
        skip_padding();
        const char *stop = at == end ? nullptr : scan_number(at, end, dialect.decimal, value);
        if (stop == nullptr) {
            return false;
        }
        at = stop;
        skip_padding();
        if (at != end && *at == dialect.separator) {
            ++at;
        } else if (at != end && (dialect.separator != ' ' || at == stop)) {
            return false;
        }
    }
    return at == end;
}

} // namespace bss::cli::text
