// Text tables, as devices and spreadsheets write them.
#pragma once

#include "formats/array.hpp"
#include "formats/text.hpp"

namespace bss::cli::text {

// What the first lines say about a table.
struct Heading {
    std::string path;
    Dialect dialect;
    Index width = 0, first_row_line = 0;
    std::vector<std::string> titles;       // the lines above the names
    std::vector<std::string> names, units; // `width` of each, or none
    double rate = 0;

    static Heading read(const File &file);
};

// Whether a line is blank or a comment.
bool holds_no_row(std::string_view line, const Heading &heading);

// A spreadsheet would compute a name such as "=1+1"; a leading apostrophe keeps it text.
bool looks_like_formula(std::string_view name);

struct Row {
    std::string_view text;
    Index line = 0;
    bool bare = false; // nothing but separators
};

// The data rows of a table, in order.
class Rows {
  public:
    // A bare row is either a sample with every value missing, or nothing.
    Rows(const File &file, const Heading &heading, bool bare_rows_count)
        : heading_(heading), lines_(file), bare_rows_count_(bare_rows_count) {}

    // The row's text is valid until the next call.
    bool next(Row &row);

  private:
    const Heading &heading_;
    Lines lines_;
    bool bare_rows_count_;
};

// One field for each column, or an error that gives the line. They live in `storage`.
std::span<const std::string_view> fields_of(const Row &row, const Heading &heading,
                                            Fields &storage);

// Parses the text once, into a temporary binary file that the passes of a fit then read.
class TableReader : public Reader {
  public:
    TableReader(File file, Index threads);
    void read(Index first, Index count, const Selection &selection, Block &block) override {
        numbers_->read(first, count, selection, block);
    }

    const Heading &heading() const { return heading_; }
    Rows rows() const { return {file_, heading_, bare_rows_count_}; }

  private:
    Index parse(Index threads);

    File file_;
    Heading heading_;
    bool bare_rows_count_ = true;
    std::unique_ptr<ArrayReader> numbers_;
};

std::unique_ptr<Writer> create_table(File &file, const Layout &layout, Notes &notes);

} // namespace bss::cli::text
