#include "formats/column_survey.hpp"
#include "formats/formats.hpp"
#include "formats/table.hpp"

#include <deque>
#include <future>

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

// Consecutive rows, which one thread turns into numbers.
class Batch {
  public:
    // Takes the next rows, if there are any. `first` counts the rows before them.
    bool fill(Rows &rows, Index first, Index width) {
        constexpr Index max_bytes = 1 << 19, max_values = 1 << 16;
        first_ = first;
        text_.clear();
        rows_.clear();
        for (Row row;
             std::ssize(text_) < max_bytes && size() * width < max_values && rows.next(row);) {
            text_ += row.text;
            rows_.push_back(row);
        }
        const char *copy = text_.data();
        for (Row &row : rows_) {
            row.text = {copy, row.text.size()};
            copy += row.text.size();
        }
        return !rows_.empty();
    }

    void parse(const Heading &heading) {
        const Index width = heading.width;
        surveys.assign(width, {});
        values.resize(size() * width);
        for (Index r = 0; r < size(); ++r) {
            const std::span<double> numbers(&values[r * width], width);
            const bool spell =
                first_ + r < rows_spelled_first || (first_ + r) % spelling_interval == 0;
            if (spell || !parse_plain_row(rows_[r].text, heading.dialect, numbers)) {
                parse_any_row(rows_[r], heading, spell, numbers);
            }
        }
        for (Index k = 0; k < width; ++k) {
            surveys[k].add_numbers(&values[k], size(), width);
        }
    }

    Index size() const { return std::ssize(rows_); }
    std::span<const Row> rows() const { return rows_; }

    std::vector<double> values;
    std::vector<ColumnSurvey> surveys;

  private:
    void parse_any_row(const Row &row, const Heading &heading, bool spell,
                       std::span<double> numbers) {
        const auto fields = fields_of(row, heading, fields_);
        for (std::size_t k = 0; k < numbers.size(); ++k) {
            const Cell cell = Cell::parse(fields[k], heading.dialect.decimal);
            numbers[k] = cell.value;
            if (cell.kind == Cell::word) {
                surveys[k].add_word(fields[k], row.line);
            } else if (cell.kind == Cell::number && spell) {
                surveys[k].add_spelling(fields[k], cell.value);
            }
        }
    }

    Index first_ = 0;
    std::string text_;
    std::vector<Row> rows_;
    Fields fields_;
};

// Parses batches on other threads while this one reads ahead, and hands them to `use` in order.
void parse_in_batches(Rows rows, const Heading &heading, Index threads,
                      const std::function<void(const Batch &)> &use) {
    constexpr Index most_threads = 8; // one reader cannot feed more
    threads = std::clamp<Index>(threads > 0 ? threads : std::thread::hardware_concurrency(), 1,
                                most_threads);
    std::vector<Batch> batches(threads + 1);
    std::deque<std::future<const Batch *>> parsing;
    for (Index turn = 0, first = 0;; ++turn) {
        Batch &batch = batches[turn % std::ssize(batches)];
        const bool filled = batch.fill(rows, first, heading.width);
        if (filled) {
            first += batch.size();
            parsing.push_back(std::async(threads > 1 ? std::launch::async : std::launch::deferred,
                                         [&batch, &heading]() -> const Batch * {
                                             batch.parse(heading);
                                             return &batch;
                                         }));
        }
        if (parsing.empty()) {
            return;
        }
        if (!filled || parsing.size() == batches.size()) {
            use(*parsing.front().get());
            parsing.pop_front();
        }
    }
}

} // namespace

bool Rows::next(Row &row) {
    const char separator = heading_.dialect.separator;
    const std::array<char, 4> filler{' ', '\t', '"', separator};
    while (lines_.next(row.text)) {
        row.line = lines_.number();
        row.bare = false;
        if (row.line < heading_.first_row_line || row.text.empty()) {
            continue;
        }
        // One test for "-", "." and the digits, with no branch on the sign. "/" may open a comment.
        if (const char c = row.text.front(); c >= '-' && c <= '9' && c != '/') {
            return true;
        }
        row.bare = trimmed(row.text, {filler.data(), filler.size()}).empty();
        if (row.bare
                ? bare_rows_count_ && separator != ' ' && row.text.find(separator) != row.text.npos
                : !holds_no_row(row.text, heading_)) {
            return true;
        }
    }
    return false;
}

std::span<const std::string_view> fields_of(const Row &row, const Heading &heading,
                                            Fields &storage) {
    if (row.bare) {
        return storage.blanks(heading.width);
    }
    auto fields = storage.split(row.text, heading.dialect.separator);
    while (std::ssize(fields) > heading.width && fields.back().empty()) {
        fields = fields.first(fields.size() - 1);
    }
    if (std::ssize(fields) != heading.width) {
        bad_data(heading.path, ", line ", row.line, ": ", counted(std::ssize(fields), "field"),
                 " where the other rows have ", heading.width);
    }
    return fields;
}

TableReader::TableReader(File file, Index threads)
    : file_(std::move(file)), heading_(Heading::read(file_)) {
    // A missing sample would still have its time, so beside a clock a bare row is just spacing.
    const auto is_clock = [](const Column &column) {
        return column.aside == "a clock" || column.aside == "a counter" || !column.numeric;
    };
    if (parse(threads) > 0 && std::ranges::any_of(columns, is_clock)) {
        bare_rows_count_ = false;
        parse(threads);
    }
}

// Returns how many bare rows stand between others. Those at the end are never samples.
Index TableReader::parse(Index threads) {
    std::vector<ColumnSurvey> surveys(heading_.width);
    File scratch = File::scratch();
    Index count = 0, samples = 0, full_rows = 0;
    parse_in_batches(rows(), heading_, threads, [&](const Batch &batch) {
        scratch.write(batch.values.data(), std::ssize(batch.values) * Index(sizeof(double)));
        for (Index k = 0; k < heading_.width; ++k) {
            surveys[k].append(batch.surveys[k]);
        }
        for (const Row &row : batch.rows()) {
            ++count;
            full_rows += row.bare ? 0 : 1;
            samples = row.bare ? samples : count;
        }
    });
    numbers_ = std::make_unique<ArrayReader>(std::move(scratch),
                                             ArrayShape{.type = &floating_type(false, false),
                                                        .rows = samples,
                                                        .columns = heading_.width});
    columns = describe(surveys, heading_, samples);
    for (Index k = 0; k < heading_.width; ++k) {
        columns[k].fault = surveys[k].fault(file_.name(), label(k));
    }
    return samples - full_rows;
}

} // namespace text

const Format table_format{
    .extensions = ".csv .tsv .txt .dat",
    .open = [](File file, const FileOptions &options) -> std::unique_ptr<Reader> {
        return std::make_unique<text::TableReader>(std::move(file), options.threads);
    },
    .create = text::create_table,
    .copies_from =
        [](const Reader &input) {
            return dynamic_cast<const text::TableReader *>(&input) != nullptr;
        }};

} // namespace bss::cli
