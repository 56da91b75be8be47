// Finds a table's dialect, its first row, and the names and units above that.
#include "formats/strings.hpp"
#include "formats/table.hpp"

#include <map>
#include <regex>
#include <set>

namespace bss::cli::text {
namespace {

constexpr std::size_t sample_lines = 1000, sample_bytes = 1 << 20;

struct Line {
    Index number;
    std::string text;
    std::vector<std::string> fields;
    std::vector<Cell> cells;

    Index width() const { return std::ssize(cells); }
    Index count(Cell::Kind kind) const { return std::ranges::count(cells, kind, &Cell::kind); }
    // As in a row of units for quantities that have none.
    bool only_dashes() const {
        return std::ranges::all_of(fields, [](auto &field) { return trimmed(field, "-").empty(); });
    }
    // Without the empty fields at the end.
    Index used_width() const {
        Index used = width();
        while (used > 0 && fields[used - 1].empty()) {
            --used;
        }
        return used;
    }
};

bool starts_comment(std::string_view line) {
    return line.starts_with('#') || line.starts_with('%') || line.starts_with("//") ||
           line.starts_with("```");
}

std::vector<Line> first_lines(const File &file) {
    std::vector<Line> sample;
    Lines lines(file);
    std::string_view line;
    for (std::size_t bytes = 0;
         sample.size() < sample_lines && bytes < sample_bytes && lines.next(line);) {
        if (!trimmed(line).empty()) {
            sample.push_back({lines.number(), std::string(line), {}, {}});
            bytes += line.size();
        }
    }
    return sample;
}

void split(Line &line, Dialect dialect, std::string_view text) {
    Fields fields;
    line.fields.clear();
    line.cells.clear();
    for (const std::string_view field : fields.split(text, dialect.separator)) {
        line.fields.emplace_back(field);
        line.cells.push_back(Cell::parse(field, dialect.decimal));
    }
}

// The commonest width among lines with numbers, and how many digits those numbers hold.
std::pair<Index, Index> width_and_digits(std::vector<Line> &sample, Dialect dialect) {
    std::map<Index, Index> digits;
    for (Line &line : sample) {
        split(line, dialect, line.text);
        for (Index k = 0; k < line.width() && !starts_comment(line.text); ++k) {
            if (line.cells[k].kind == Cell::number) {
                digits[line.width()] += std::ranges::count_if(line.fields[k], is_digit);
            }
        }
    }
    const auto most = std::ranges::max_element(digits, {}, [](auto entry) { return entry.second; });
    return most == digits.end() ? std::pair<Index, Index>() : std::pair<Index, Index>(*most);
}

// "3,05" alone on a line is one number: nobody writes a second column of integers as "05".
bool is_one_column_with_decimal_commas(const std::vector<Line> &sample) {
    bool leading_zero = false;
    for (const Line &line : sample) {
        const auto comma = line.text.find(',');
        if (comma == line.text.npos || std::ranges::none_of(line.text, is_digit)) {
            continue;
        }
        if (Cell::parse(trimmed(line.text), ',').kind != Cell::number ||
            line.text.find_first_of(". ", line.text.find_first_not_of(' ')) != line.text.npos) {
            return false;
        }
        leading_zero |= line.text[comma + 1] == '0' && is_digit(line.text[comma + 2]);
    }
    return leading_zero;
}

// The right dialect is the one that finds the most digits to be part of numbers.
Dialect best_dialect(std::vector<Line> &sample) {
    const auto occurs = [&](char c) {
        return std::ranges::any_of(
            sample, [c](const Line &line) { return line.text.find(c) != line.text.npos; });
    };
    if (is_one_column_with_decimal_commas(sample)) {
        return {';', ','};
    }
    Dialect best;
    double best_score = 0, weight_of_spaces = 0.75;
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
        for (const char decimal : {'.', ','}) {
            if ((separator != ' ' && !occurs(separator)) || (decimal == ',' && !occurs(','))) {
                continue;
            }
            // Spaces also cut numbers out of dates and free text, so they must win clearly, and
            // cannot win where a mark that is never part of a number makes columns.
            const auto [width, digits] = width_and_digits(sample, {separator, decimal});
            const double score =
                double(digits) * (separator == ' ' || width == 1 ? weight_of_spaces : 1);
            if (width > 2 && separator != ' ' && separator != ',') {
                weight_of_spaces = 0;
            }
            if (score > best_score) {
                best = {separator, decimal};
                best_score = score;
            }
        }
    }
    return best;
}

// Tells rows of samples from the lines above them, by the columns that mostly hold numbers.
class Body {
  public:
    Body(const std::vector<Line> &sample, Index width) : width_(width), numeric_(width) {
        std::vector<Index> lead(width);
        for (const Line &line : sample) {
            for (Index k = 0; k < width && line.width() == width && line.count(Cell::number) > 0;
                 ++k) {
                lead[k] +=
                    (line.cells[k].kind == Cell::number) - (line.cells[k].kind == Cell::word);
            }
        }
        std::transform(lead.begin(), lead.end(), numeric_.begin(),
                       [](Index votes) { return votes > 0; });
    }

    // Cells of a kind in the numeric columns.
    Index count(const Line &line, Cell::Kind kind) const {
        Index cells = 0;
        for (Index k = 0; k < std::min(width_, line.width()); ++k) {
            cells += numeric_[k] && line.cells[k].kind == kind;
        }
        return cells;
    }
    bool most_are(Index cells) const { return 2 * cells > std::ranges::count(numeric_, true); }

    bool is_clean_row(const Line &line) const {
        return line.width() == width_ && count(line, Cell::word) == 0 &&
               most_are(count(line, Cell::number));
    }

    // R leaves out the name of the first column.
    bool could_be_names(const Line &line) const {
        return line.width() >= width_ - 1 && line.used_width() <= width_ &&
               count(line, Cell::word) > 0 &&
               most_are(line.width() - std::ranges::count(line.fields, ""));
    }

    // A line just above the rows that is one of them, with gaps or with a fault to report.
    bool is_flawed_row(const Line &line, bool names_above) const {
        const Index numbers = count(line, Cell::number), words = count(line, Cell::word);
        if (names_above && line.only_dashes()) {
            return false;
        }
        return words == 0 ? numbers > 0 || line.width() == width_ : names_above && numbers >= words;
    }

  private:
    Index width_;
    std::vector<bool> numeric_;
};

// pandas names unnamed columns 0, 1, 2, and those names look like a first sample.
bool is_numbering(const Line &line, const Line &next) {
    const Index skip = line.fields.front().empty() ? 1 : 0;
    const Index first = line.width() > skip && line.fields[skip] == "1" ? 1 : 0;
    for (Index k = skip; k < line.width(); ++k) {
        if (line.fields[k] != cat(first + k - skip)) {
            return false;
        }
    }
    const auto has_fraction = [](const Cell &cell) { return cell.value > std::floor(cell.value); };
    return skip == 1 || line.width() > 3 || std::ranges::any_of(next.cells, has_fraction);
}

std::vector<std::string> labels_in(const Line &line, Index width) {
    std::vector<std::string> labels = line.fields;
    for (std::string &label : labels) {
        if (label.size() > 1 && label.front() == '\'' && label.back() == '\'') {
            label = label.substr(1, label.size() - 2);
        } else if (label.starts_with('\'') && looks_like_formula(label.substr(1))) {
            label.erase(0, 1);
        }
    }
    labels.resize(width);
    return labels;
}

// Of two rows of labels, the lower holds units or names; the upper names or the names of groups.
bool lower_holds_units(const Line &upper, const Line &lower) {
    static const std::regex unit(R"(\W*((f|p|n|u|µ|μ|m|k|milli|micro)?)"
                                 R"((V|[Vv]olts?|T|s|sec|seconds|g|Pa|Hz)|a\.?u|counts)\W*)");
    const auto is_unit = [](const std::string &label) {
        return label.size() < 20 && std::regex_match(label, unit);
    };
    const auto distinct = [](const Line &line) {
        return std::set(line.fields.begin(), line.fields.end()).size();
    };
    return distinct(lower) != distinct(upper) ? distinct(lower) < distinct(upper)
                                              : std::ranges::any_of(lower.fields, is_unit);
}

double rate_in(const std::vector<std::string> &titles) {
    static const std::regex statement(
        R"(sampl(?:e|ing)[ _]?(?:rate|frequency)(?: ?[(\[]hz[)\]])?[\s=:,;"]*(\d+(?:\.\d+)?)\s*(khz)?)",
        std::regex::icase);
    for (const std::string &title : titles) {
        std::smatch match;
        if (title.size() < 200 && std::regex_search(title, match, statement)) {
            return number_in<double>(match.str(1)).value_or(0) * (match[2].matched ? 1000 : 1);
        }
    }
    return 0;
}

// Takes the names and units from the lines above the rows, and leaves the rest as titles.
void read_labels(Heading &heading, std::vector<Line> above, const Body &body, bool numbered,
                 Index used_width) {
    // NumPy and some devices write the labels as comments.
    const auto holds_labels = [&](Line &line) {
        if (!holds_no_row(line.text, heading)) {
            return body.could_be_names(line);
        }
        split(line, heading.dialect, trimmed(line.text, "#%/ "));
        return line.width() == heading.width && line.count(Cell::number) == 0 &&
               body.could_be_names(line);
    };
    const auto labels_of = [&](Line line) {
        if (line.width() == heading.width - 1 && used_width == heading.width) {
            line.fields.insert(line.fields.begin(), "");
        }
        return labels_in(line, heading.width);
    };
    // Comments may stand between the labels and the rows.
    auto lower = std::find_if(above.rbegin(), above.rend(),
                              [&](const Line &line) { return !holds_no_row(line.text, heading); });
    if (lower == above.rend() || !(numbered || lower->only_dashes() || holds_labels(*lower))) {
        lower = above.rbegin();
    }
    auto upper = lower;
    if (lower != above.rend() && (numbered || lower->only_dashes() || holds_labels(*lower))) {
        if (!numbered && lower + 1 != above.rend() && holds_labels(lower[1]) &&
            (lower->only_dashes() || lower_holds_units(lower[1], *lower))) {
            heading.units = labels_of(*upper++);
        }
        heading.names = labels_of(*upper++);
    }
    above.erase(upper.base(), lower.base());
    for (const Line &line : above) {
        if (!line.text.starts_with("```")) {
            heading.titles.push_back(line.text);
        }
    }
}

} // namespace

bool holds_no_row(std::string_view line, const Heading &heading) {
    line = trimmed(line);
    if (!starts_comment(line)) {
        return line.empty();
    }
    // A row may begin with a spreadsheet's "#N/A", or with "#12".
    Fields fields;
    const auto cells = fields.split(line, heading.dialect.separator);
    return std::ssize(cells) != heading.width || cells[0].size() < 2 ||
           !(is_digit(cells[0][1]) || Cell::parse(cells[0], '.').kind == Cell::missing);
}

bool looks_like_formula(std::string_view name) {
    return name.size() > 1 && std::string_view("=+-@").find(name.front()) != name.npos;
}

Heading Heading::read(const File &file) {
    std::vector<Line> sample = first_lines(file);
    if (!sample.empty() && std::ranges::count(sample.front().text, '\0') > 1) {
        bad_data(file.name(), " is not UTF-8 text; save it as such, or for raw samples pass "
                              "--type and --channel-count");
    }
    Heading heading;
    heading.path = file.name();
    heading.dialect = best_dialect(sample);
    heading.width = width_and_digits(sample, heading.dialect).first;
    if (heading.width > max_columns) {
        bad_data(file.name(), " has ", heading.width,
                 " columns; transpose it, so that each row is a sample");
    }
    std::erase_if(sample, [](const Line &line) { return line.used_width() == 0; });
    const Body body(sample, heading.width);
    const auto is_comment = [&](const Line &line) { return holds_no_row(line.text, heading); };

    auto first = std::ranges::find_if(
        sample, [&](const Line &line) { return !is_comment(line) && body.is_clean_row(line); });
    if (first == sample.end()) { // every row has a flaw, which the reader will name
        first = std::ranges::find_if(sample, [&](const Line &line) {
            return !is_comment(line) && body.count(line, Cell::number) > 0;
        });
    }
    if (first == sample.end()) {
        bad_data(file.name(), " has no rows of numbers");
    }
    while (first != sample.begin() && !is_comment(first[-1])) {
        const bool names_above = std::any_of(sample.begin(), first - 1, [&](const Line &line) {
            return body.could_be_names(line) && line.count(Cell::number) == 0 && !is_comment(line);
        });
        if (!body.is_flawed_row(first[-1], names_above)) {
            break;
        }
        --first;
    }
    const bool numbered = first + 1 != sample.end() && heading.width > 1 &&
                          (first == sample.begin() || !body.could_be_names(first[-1])) &&
                          is_numbering(first[0], first[1]);
    first += numbered ? 1 : 0;
    heading.first_row_line = first->number;

    Index used_width = 0;
    for (const Line &line : std::span(first, sample.end())) {
        used_width = std::max(used_width, line.width() == heading.width ? line.used_width() : 0);
    }
    read_labels(heading, {sample.begin(), first}, body, numbered, used_width);
    // A separator at the end of every line opens no column.
    while (heading.width > std::max<Index>(used_width, 1) &&
           (heading.names.empty() || heading.names[heading.width - 1].empty())) {
        --heading.width;
    }
    heading.names.resize(heading.names.empty() ? 0 : heading.width);
    heading.units.resize(heading.units.empty() ? 0 : heading.width);
    heading.rate = rate_in(heading.titles);
    return heading;
}

} // namespace bss::cli::text
