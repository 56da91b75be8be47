#include "formats/column_survey.hpp"
#include "formats/formats.hpp"
#include "formats/table.hpp"

namespace bss::cli {
namespace text {
namespace {

// The spelling of numbers is noted in the first rows and then in one of so many, a prime so that
// it keeps step with no period of the signals.
constexpr Index rows_spelled_first = 256, spelling_interval = 251;

std::vector<Column> describe(const std::vector<ColumnSurvey> &surveys, const Heading &heading,
                             Index rows) {
    std::vector<Column> columns(surveys.size());
    Index most_changes = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        Column &column = columns[k];
        column.name = heading.names.empty() ? "" : heading.names[k];
        column.unit = heading.units.empty() ? "" : heading.units[k];
        column.rows = rows;
        column.rate = heading.rate;
        column.step = surveys[k].step();
        column.numeric = !surveys[k].is_text();
        column.aside = surveys[k].aside();
        if (column.aside.empty()) {
            column.aside = aside_by_name(column.name);
        }
        most_changes = std::max(most_changes, column.aside.empty() ? surveys[k].changes() : 0);
    }
    for (std::size_t k = 0; k < columns.size(); ++k) {
        if (columns[k].aside.empty() && 6 * surveys[k].changes() < most_changes &&
            surveys[k].fault("", "").empty()) {
            columns[k].aside = "seldom changing, like markers or a slower sensor";
        }
    }
    return columns;
}

} // namespace

bool Rows::next() {
    const std::array<char, 4> filler{' ', '\t', '"', heading_.dialect.separator};
    while (lines_.next(line_)) {
        if (lines_.number() < heading_.first_row_line) {
            continue;
        }
        const bool plain = !line_.empty() && (is_digit(line_.front()) || line_.front() == '-');
        bare_ = !plain && trimmed(line_, {filler.data(), filler.size()}).empty();
        if (bare_ ? bare_rows_count_ && heading_.dialect.separator != ' ' &&
                        line_.find(heading_.dialect.separator) != line_.npos
                  : plain || !holds_no_row(line_, heading_)) {
            return true;
        }
    }
    return false;
}

std::span<const std::string_view> Rows::fields() {
    if (bare_) {
        nothing_.resize(heading_.width);
        return nothing_;
    }
    auto fields = fields_.split(line_, heading_.dialect.separator);
    while (std::ssize(fields) > heading_.width && fields.back().empty()) {
        fields = fields.first(fields.size() - 1);
    }
    if (std::ssize(fields) != heading_.width) {
        bad_data(file_.name(), ", line ", line_number(), ": ", counted(std::ssize(fields), "field"),
                 " where the other rows have ", heading_.width);
    }
    return fields;
}

TableReader::TableReader(File file) : file_(std::move(file)), heading_(Heading::read(file_)) {
    // A missing sample would still have its time, so beside a clock a bare row is just spacing.
    const auto is_clock = [](const Column &column) {
        return column.aside == "a clock" || column.aside == "a counter" || !column.numeric;
    };
    if (parse() > 0 && std::ranges::any_of(columns, is_clock)) {
        bare_rows_count_ = false;
        parse();
    }
}

// Returns how many bare rows stand between others.
Index TableReader::parse() {
    const Index width = heading_.width;
    std::vector<ColumnSurvey> surveys(width);
    std::vector<double> block(std::max<Index>(1, (1 << 15) / width) * width);
    File scratch = File::scratch();
    Index count = 0, used = 0, filled = 0, bare = 0, inner_bare = 0;
    for (Rows row = rows(); row.next(); ++count) {
        const std::span<double> values(&block[filled], width);
        const bool spell = count < rows_spelled_first || count % spelling_interval == 0;
        if (!spell && parse_plain_row(row.line(), heading_.dialect, values)) {
            for (Index k = 0; k < width; ++k) {
                surveys[k].add_number(values[k]);
            }
        } else {
            const auto fields = row.fields();
            for (Index k = 0; k < width; ++k) {
                const Cell cell = Cell::parse(fields[k], heading_.dialect.decimal);
                values[k] = cell.value;
                if (cell.kind == Cell::word) {
                    surveys[k].add_word(fields[k], row.line_number());
                } else if (cell.kind == Cell::number) {
                    surveys[k].add_number(cell.value);
                    if (spell) {
                        surveys[k].add_spelling(fields[k], cell.value);
                    }
                }
            }
        }
        if (row.bare()) {
            ++bare;
        } else {
            used = count + 1; // bare rows at the end are never samples
            inner_bare = bare;
        }
        if ((filled += width) == std::ssize(block)) {
            scratch.write(block.data(), filled * Index(sizeof(double)));
            filled = 0;
        }
    }
    scratch.write(block.data(), filled * Index(sizeof(double)));
    numbers_ = std::make_unique<ArrayReader>(
        std::move(scratch),
        ArrayShape{.type = &floating_type(false, false), .rows = used, .columns = width});
    columns = describe(surveys, heading_, used);
    for (Index k = 0; k < width; ++k) {
        columns[k].fault = surveys[k].fault(file_.name(), label(k));
    }
    return inner_bare;
}

} // namespace text

const Format table_format{.extensions = ".csv .tsv .txt .dat",
                          .open = [](File file, const FileOptions &) -> std::unique_ptr<Reader> {
                              return std::make_unique<text::TableReader>(std::move(file));
                          },
                          .create = text::create_table,
                          .copies_from =
                              [](const Reader &input) {
                                  return dynamic_cast<const text::TableReader *>(&input) != nullptr;
                              }};

} // namespace bss::cli
