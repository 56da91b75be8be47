// The lexical level of text tables: lines, fields and numbers.
#pragma once

#include "formats/file.hpp"

#include <array>
#include <span>

namespace bss::cli::text {

struct Dialect {
    char separator = ','; // a space stands for any run of spaces and tabs
    char decimal = '.';
};

// The lines of a file, ended by LF, CRLF or CR. A line break inside quotes does not end one.
class Lines {
  public:
    explicit Lines(const File &file);

    // The line is valid until the next call.
    bool next(std::string_view &line);
    // Of the last line, counted from 1 as an editor does.
    Index number() const { return number_; }

  private:
    bool refill();
    std::size_t find(int mark, std::size_t from);
    std::size_t line_end();

    const File &file_;
    Index size_, offset_ = 0, number_ = 0, next_number_ = 1;
    std::string buffer_;
    std::size_t start_ = 0;
    std::array<std::size_t, 3> found_{}; // the next LF, CR and quote, so that each is sought once
};

class Fields {
  public:
    // The fields without their quotes and padding, valid until the line changes or the next call.
    std::span<const std::string_view> split(std::string_view line, char separator);

    std::span<const std::string_view> blanks(Index count) {
        fields_.assign(count, {});
        return fields_;
    }

  private:
    void split_quoted(std::string_view line, char separator);

    std::vector<std::string_view> fields_;
    std::vector<std::string> unquoted_;
};

// In quotes, as RFC 4180 has them.
std::string in_quotes(std::string_view field);

struct Cell {
    enum Kind { number, missing, word } kind;
    double value; // NaN unless it is a number

    static Cell parse(std::string_view field, char decimal);
};

// The fast path: fills `values` if the line holds just so many plain numbers.
bool parse_plain_row(std::string_view line, Dialect dialect, std::span<double> values);

} // namespace bss::cli::text
