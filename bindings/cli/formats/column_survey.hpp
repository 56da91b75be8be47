// Statistics of a table's column that tell a signal from a clock, a counter, markers or text.
#pragma once

#include "formats/strings.hpp"
#include "formats/text.hpp"

#include <cmath>

namespace bss::cli::text {

class ColumnSurvey {
  public:
    void add_number(double value) {
        ++numbers_;
        rises_ += value > last_;
        falls_ += value < last_;
        increments_ += value == last_ + 1;
        last_ = value;
    }

    void add_word(std::string_view field, Index line) {
        if (words_++ == 0) {
            first_word_ = printable(field.substr(0, 40));
            first_word_line_ = line;
        }
    }

    // Notes how finely a number is written. A sample of the rows is enough.
    void add_spelling(std::string_view field, double value) {
        if (value == 0) {
            return;
        }
        const std::string_view mantissa = field.substr(0, field.find_first_of("eED"));
        const auto digits = std::ranges::count_if(
            mantissa.substr(std::min(mantissa.find_first_of("123456789"), mantissa.size())),
            is_digit);
        const double decade = std::floor(std::log10(std::abs(value))) + 1;
        most_digits_ = std::max(most_digits_, double(digits));
        finest_place_ = std::min(finest_place_, decade - double(digits));
        squared_decades_ += std::pow(100, decade);
        ++spellings_;
    }

    // The rounding of a fixed number of decimals, or of significant digits if that is coarser.
    double step() const {
        const double step =
            std::max(std::pow(10, finest_place_),
                     std::sqrt(squared_decades_ / double(spellings_)) / std::pow(10, most_digits_));
        return spellings_ > 0 && std::isfinite(step) && most_digits_ < 16 ? step : 0;
    }

    Index changes() const { return rises_ + falls_; }

    // A few unreadable cells among numbers are a fault to report, not a reason to drop the column.
    bool is_text() const { return words_ > 0 && 10 * numbers_ <= words_; }

    // Why the values are no signal, or nothing.
    std::string aside() const {
        constexpr Index enough = 8;
        if (is_text()) {
            return "text";
        }
        if (numbers_ == 0) {
            return "empty";
        }
        if (numbers_ > enough && words_ < numbers_) {
            if (changes() == 0) {
                return "constant";
            }
            if (10 * increments_ >= 9 * (numbers_ - 1)) {
                return "a counter";
            }
            if (falls_ == 0 && rises_ > enough) {
                return "a clock";
            }
        }
        return "";
    }

    std::string fault(const std::string &path, const std::string &label) const {
        return words_ == 0
                   ? ""
                   : cat(path, ", line ", first_word_line_, ": '", first_word_, "' in ", label,
                         " is not a finite number; correct it, or name the "
                         "columns to use with --channels");
    }

  private:
    Index numbers_ = 0, words_ = 0, rises_ = 0, falls_ = 0, increments_ = 0, spellings_ = 0;
    double last_ = NAN, most_digits_ = 0, finest_place_ = HUGE_VAL, squared_decades_ = 0;
    std::string first_word_;
    Index first_word_line_ = 0;
};

} // namespace bss::cli::text
