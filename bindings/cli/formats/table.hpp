// Text tables, as devices and spreadsheets write them.
#pragma once

#include "formats/array.hpp"
#include "formats/text.hpp"

namespace bss::cli::text {

// What the first lines say about a table.
struct Heading {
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

// The data rows of a table, in order.
class Rows {
  public:
    // A row of bare separators is either a sample with every value missing, or nothing.
    Rows(const File &file, const Heading &heading, bool bare_rows_count)
        : file_(file), heading_(heading), lines_(file), bare_rows_count_(bare_rows_count) {}

    bool next();
    std::string_view line() const { return line_; }
    Index line_number() const { return lines_.number(); }
    bool bare() const { return bare_; }
    // One for each column, or an error that gives the line.
    std::span<const std::string_view> fields();

  private:
    const File &file_;
    const Heading &heading_;
    Lines lines_;
    Fields fields_;
    std::vector<std::string_view> nothing_;
    std::string_view line_;
    bool bare_rows_count_, bare_ = false;
};

// Parses the text once, into a temporary binary file that the passes of a fit then read.
class TableReader : public Reader {
  public:
    explicit TableReader(File file);
    void read(Index first, Index count, const Selection &selection, Block &block) override {
        numbers_->read(first, count, selection, block);
    }

    const Heading &heading() const { return heading_; }
    Rows rows() const { return {file_, heading_, bare_rows_count_}; }

  private:
    Index parse();

    File file_;
    Heading heading_;
    bool bare_rows_count_ = true;
    std::unique_ptr<ArrayReader> numbers_;
};

std::unique_ptr<Writer> create_table(File &file, const Layout &layout, Notes &notes);

} // namespace bss::cli::text
