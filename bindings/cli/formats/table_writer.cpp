#include "formats/formats.hpp"
#include "formats/strings.hpp"
#include "formats/table.hpp"

#include <iomanip>

namespace bss::cli::text {
namespace {

class TableWriter : public Writer {
  public:
    TableWriter(File &file, const Layout &layout) : file_(file), tracks_(layout.tracks) {
        // Sources alone make a plain table; a recording keeps its own dialect and titles.
        const auto *origin =
            layout.only_sources() ? nullptr : dynamic_cast<const TableReader *>(layout.origin);
        const std::string extension = extension_of(file.name());
        if (origin != nullptr) {
            heading_ = &origin->heading();
            dialect_ = heading_->dialect;
            rows_.emplace(origin->rows());
            for (const std::string &title : heading_->titles) {
                text_ += title + '\n';
            }
        } else if (!layout.only_sources() && layout.rate > 0) {
            text_ = cat("# Sample rate = ", std::setprecision(12), layout.rate, " Hz\n");
        }
        if (origin == nullptr || extension_of(origin->path) != extension) {
            dialect_.separator = extension != "csv" ? '\t' : dialect_.decimal == ',' ? ';' : ',';
        }
        append_labels(&Track::name);
        append_labels(&Track::unit);
    }

    void write(const Block &block) override {
        block.visit([&](auto *values) {
            for (Index row = 0; row < block.rows; ++row) {
                append_row(values + row * block.channels);
            }
        });
        file_.write(text_);
        text_.clear();
    }

  private:
    void append_labels(std::string Track::*label) {
        if (std::ranges::all_of(tracks_, &std::string::empty, label)) {
            return;
        }
        for (const Track &track : tracks_) {
            append_field(cat(looks_like_formula(track.*label) ? "'" : "", track.*label));
            text_ += dialect_.separator;
        }
        text_.back() = '\n';
    }

    template <class Real> void append_row(const Real *values) {
        std::span<const std::string_view> original;
        if (rows_) {
            Row row;
            if (!rows_->next(row)) {
                bad_data("the input lost rows while ", file_.name(), " was written");
            }
            original = fields_of(row, *heading_, fields_);
        }
        for (const Track &track : tracks_) {
            // A gap keeps the spelling that it had.
            if (rows_ && track.origin >= 0 &&
                (track.channel < 0 || std::isnan(values[track.channel]))) {
                append_field(original[track.origin]);
            } else {
                append_number(values[track.channel]);
            }
            text_ += dialect_.separator;
        }
        text_.back() = '\n';
    }

    // The shortest digits that read back as the same number.
    template <class Real> void append_number(Real value) {
        if (std::isnan(value)) {
            text_ += "NaN";
            return;
        }
        std::array<char, 32> digits;
        char *end = std::to_chars(digits.begin(), digits.end(), value).ptr;
        if (dialect_.decimal == '.') {
            text_.append(digits.data(), end);
        } else {
            std::replace(digits.data(), end, '.', dialect_.decimal);
            append_field({digits.data(), end});
        }
    }

    void append_field(std::string_view field) {
        const bool spaced = dialect_.separator == ' ';
        const auto special = [&](char c) {
            return c == dialect_.separator || c == '"' || c == '\n' || c == '\r' ||
                   (spaced && c == '\t');
        };
        if (std::ranges::any_of(field, special) || field.starts_with('#') ||
            field.starts_with('%') || (spaced && field.empty())) {
            text_ += in_quotes(field);
        } else {
            text_ += field;
        }
    }

    File &file_;
    std::vector<Track> tracks_;
    Dialect dialect_;
    // The input, read in step with the output.
    const Heading *heading_ = nullptr;
    std::optional<Rows> rows_;
    Fields fields_;
    std::string text_;
};

} // namespace

std::unique_ptr<Writer> create_table(File &file, const Layout &layout, Notes &) {
    return std::make_unique<TableWriter>(file, layout);
}

} // namespace bss::cli::text
