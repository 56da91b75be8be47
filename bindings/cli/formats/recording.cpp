#include "formats/recording.hpp"

#include "formats/strings.hpp"

#include <array>

namespace bss::cli {

std::string Reader::label(Index column) const {
    const std::string &name = columns[column].name;
    return name.empty() ? cat("column ", column + 1) : printable(name);
}

std::string aside_by_name(std::string_view name) {
    constexpr std::array clocks{"time", "times", "timestamp", "timestamps", "elapsed", "seconds"};
    constexpr std::array markers{"status", "marker", "markers", "trigger", "triggers",
                                 "event",  "events", "stim",    "sti",     "label"};
    const std::string lower = lowercase(name);
    const std::string word = lower.substr(0, lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    // "Time series 1" is a signal; "Time (s)" and "time_ms" are not.
    if (is_among(word, clocks) && std::ranges::none_of(name, is_digit)) {
        return "a clock";
    }
    return is_among(word, markers) ? "event markers" : "";
}

double gain_to_fill(const std::vector<Range> &ranges, double full_scale, const File &file,
                    Notes &notes) {
    double peak = 0;
    for (const Range &range : ranges) {
        peak = std::max({peak, -range.low, range.high});
    }
    const double gain = peak > 0 ? 0.99 * full_scale / peak : 1;
    notes.push_back(
        cat(file.name(), " is scaled by ", gain, " to fill its range without clipping"));
    return gain;
}

void note_filled_gaps(const std::vector<Range> &ranges, const File &file, Notes &notes) {
    if (std::ranges::any_of(ranges, &Range::gaps)) {
        notes.push_back(
            cat(file.name(), " cannot mark missing values, and has the value nearest 0 for them"));
    }
}

} // namespace bss::cli
