// Statistics of a table's column that tell a signal from a clock, a counter, markers or text.
#pragma once

#include "formats/strings.hpp"
#include "formats/text.hpp"

#include <cmath>

namespace bss::cli::text {

class ColumnSurvey {
  public:
    // NaN is skipped.
    void add_numbers(const double *values, Index count, Index stride) {
        Course course = course_; // a local stays in registers
        for (Index i = 0; i < count; ++i) {
            if (const double value = values[i * stride]; !std::isnan(value)) {
                course.append({.count = 1, .first = value, .last = value});
            }
        }
        course_ = course;
    }

    // Adds the survey of the rows that follow.
    void append(const ColumnSurvey &next) {
        course_.append(next.course_);
        if (words_ == 0) {
            first_word_ = next.first_word_;
            first_word_line_ = next.first_word_line_;
        }
        words_ += next.words_;
        spellings_ += next.spellings_;
        squared_decades_ += next.squared_decades_;
        most_digits_ = std::max(most_digits_, next.most_digits_);
        finest_place_ = std::min(finest_place_, next.finest_place_);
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

    Index changes() const { return course_.rises + course_.falls; }

    // A few unreadable cells among numbers are a fault to report, not a reason to drop the column.
    bool is_text() const { return words_ > 0 && 10 * course_.count <= words_; }

    // Why the values are no signal, or nothing.
    std::string aside() const {
        constexpr Index enough = 8;
        if (is_text()) {
            return "text";
        }
        if (course_.count == 0) {
            return "empty";
        }
        if (course_.count > enough && words_ < course_.count) {
            if (changes() == 0) {
                return "constant";
            }
            if (10 * course_.increments >= 9 * (course_.count - 1)) {
                return "a counter";
            }
            if (course_.falls == 0 && course_.rises > enough) {
                return "a clock";
            }
            if (finest_place_ >= 0 && 10 * course_.rises >= 9 * course_.count) {
                return "a counter"; // of whole numbers, in steps other than one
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
    // How a run of numbers moves from each to the next.
    struct Course {
        Index count = 0, rises = 0, falls = 0, increments = 0;
        double first = NAN, last = NAN;

        void append(const Course &next) {
            rises += next.rises + (next.first > last);
            falls += next.falls + (next.first < last);
            increments += next.increments + (next.first == last + 1);
            first = count > 0 ? first : next.first;
            last = next.count > 0 ? next.last : last;
            count += next.count;
        }
    };

    Course course_;
    Index words_ = 0, spellings_ = 0;
    double most_digits_ = 0, finest_place_ = HUGE_VAL, squared_decades_ = 0;
    std::string first_word_;
    Index first_word_line_ = 0;
};

} // namespace bss::cli::text
