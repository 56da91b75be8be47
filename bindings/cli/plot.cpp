#include "plot.hpp"

#include "formats/strings.hpp"

#include <numbers>

namespace bss::cli {
namespace {

// Pixels.
constexpr Index trace_width = 560, label_width = 110, margin = 20, title_height = 44,
                axis_height = 44, cell = 150, cells_across = 4;
constexpr Index panel_width = label_width + trace_width + margin;

constexpr Index max_points = 1200, max_label_bytes = 16;
// Coordinates are written as whole tenths of a pixel.
constexpr double detail = 10;
// From so many samples in a step, the extremes are a solid band, and the spread says more.
constexpr double crowded = 16;

std::string escaped(std::string_view text) {
    std::string xml;
    for (const char c : valid_utf8(printable(text))) {
        xml += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    }
    return xml;
}

std::string text_at(double x, double y, const char *anchor, std::string_view text,
                    const char *style = "") {
    return cat("<text x='", x, "' y='", y, "' text-anchor='", anchor, '\'', style, '>',
               escaped(text), "</text>\n");
}

// Path data in relative steps, which keeps the file small.
class Path {
  public:
    void add(char command, double x, double y) {
        const long to_x = std::lrint(x * detail), to_y = std::lrint(y * detail);
        data_ += command + std::to_string(to_x - x_) + ' ' + std::to_string(to_y - y_);
        x_ = to_x;
        y_ = to_y;
    }
    void dot() { data_ += "h0"; }

    std::string element(const std::string &style) const {
        return cat("<path transform='scale(", 1 / detail, ")' ", style, " d='", data_, "'/>\n");
    }

  private:
    std::string data_;
    long x_ = 0, y_ = 0;
};

struct Extent {
    double low = HUGE_VAL, high = -HUGE_VAL;

    void include(const Panel::Signal &signal) {
        for (const Panel::Bin &bin : signal.trace) {
            low = std::min(low, bin.low);
            high = std::max(high, bin.high);
        }
    }
    double fraction(double value) const { return high > low ? (value - low) / (high - low) : 0.5; }
};

// The outline of the area between two curves, broken where samples are missing.
template <class Upper, class Lower>
Path band(const std::vector<Panel::Bin> &trace, double x, const Upper &upper, const Lower &lower) {
    const double step = double(trace_width) / double(trace.size());
    const auto x_of = [&](std::size_t bin) { return x + step * (double(bin) + 0.5); };
    Path path;
    for (std::size_t first = 0, end = 0; first < trace.size(); first = ++end) {
        for (; end < trace.size() && trace[end].count > 0; ++end) {
            path.add(end == first ? 'm' : 'l', x_of(end), upper(trace[end]));
        }
        for (std::size_t bin = end; bin-- > first;) {
            path.add('l', x_of(bin), lower(trace[bin]));
        }
    }
    return path;
}

std::string draw_trace(const Panel::Signal &signal, Extent extent, double x, double y,
                       double height, const char *colour, bool is_crowded) {
    const auto y_of = [&](double value) {
        return y + height * (0.94 - 0.88 * extent.fraction(value));
    };
    const auto deviation = [&](double sign) {
        return [&, sign](const Panel::Bin &bin) {
            const double mean = bin.sum / bin.count;
            const double spread = std::sqrt(std::max(0.0, bin.squares / bin.count - mean * mean));
            return y_of(std::clamp(bin.first + mean + sign * spread, bin.low, bin.high));
        };
    };
    const std::string ink = cat("fill='", colour, "' stroke='", colour, "' stroke-width='7'");
    std::string svg = band(
                          signal.trace, x, [&](const Panel::Bin &bin) { return y_of(bin.high); },
                          [&](const Panel::Bin &bin) { return y_of(bin.low); })
                          .element(ink + (is_crowded ? " opacity='0.45'" : ""));
    if (is_crowded) {
        svg += band(signal.trace, x, deviation(1), deviation(-1)).element(ink);
    }
    const bool cut = std::ssize(signal.label) > max_label_bytes;
    std::size_t length = cut ? max_label_bytes - 1 : signal.label.size();
    while (cut && length > 0 && (signal.label[length] & 0xc0) == 0x80) { // inside a character
        --length;
    }
    return svg + text_at(x - 8, y + height / 2 + 4, "end",
                         signal.label.substr(0, length) + (cut ? "…" : ""));
}

std::string draw_time_axis(double x, double bottom, double span, const char *unit) {
    const double decade = std::pow(10, std::floor(std::log10(span / 4)));
    const double step = decade * (span / decade > 20 ? 5 : span / decade > 8 ? 2 : 1);
    std::string svg;
    for (int tick = 0; tick * step <= span; ++tick) {
        const double at = x + trace_width * tick * step / span;
        svg += cat("<path stroke='#ddd' d='M", at, ' ', title_height, 'V', bottom + 4, "'/>\n");
        svg += text_at(at, bottom + 18, "middle",
                       step < 1 ? cat(tick * step) : cat(std::llrint(tick * step)));
    }
    return svg + text_at(x + trace_width / 2.0, bottom + 34, "middle", unit);
}

std::string draw_constellation(const Panel::Signal &signal, double x, double y,
                               const char *colour) {
    constexpr double side = cell - 26;
    double reach = 0;
    for (const auto [re, im] : signal.constellation) {
        reach = std::max({reach, std::abs(re), std::abs(im)});
    }
    const double scale = reach > 0 ? 0.46 * side / reach : 0;
    Path dots;
    for (const auto [re, im] : signal.constellation) {
        dots.add('m', x + side / 2 + scale * re, y + side / 2 - scale * im);
        dots.dot();
    }
    return cat("<path fill='none' stroke='#ddd' d='M", x, ' ', y, 'h', side, 'v', side, 'H', x,
               "zm", side / 2, " 0v", side, 'M', x, ' ', y + side / 2, 'h', side, "'/>\n") +
           dots.element(cat("stroke='", colour, "' stroke-width='16' stroke-linecap='round'")) +
           text_at(x + side / 2, y + side + 15, "middle", signal.label);
}

} // namespace

Panel::Panel(std::string title, const std::vector<std::string> &labels, Index rows)
    : title(std::move(title)), rows(rows) {
    for (const std::string &label : labels) {
        signals.push_back({label, std::vector<Bin>(std::min(rows, trace_width)), {}});
    }
}

void Panel::add(const Block &block) {
    complex = block.complex;
    block.visit([&](auto *sample) {
        for (Index row = 0; row < block.rows; ++row, ++seen, sample += block.width()) {
            // Golden-ratio steps spread the chosen points, and lock to no symbol rate.
            const bool shown = complex && std::fmod(double(seen) * std::numbers::phi, 1) <
                                              double(max_points) / double(rows);
            const Index step = seen * std::min(rows, trace_width) / rows;
            for (Index k = 0; k < block.channels; ++k) {
                if (shown && std::isfinite(sample[2 * k] + sample[2 * k + 1])) {
                    signals[k].constellation.push_back({sample[2 * k], sample[2 * k + 1]});
                }
                if (const double value = sample[k]; !complex && std::isfinite(value)) {
                    Bin &bin = signals[k].trace[step];
                    bin.first = bin.count++ == 0 ? value : bin.first;
                    bin.low = std::min(bin.low, value);
                    bin.high = std::max(bin.high, value);
                    bin.sum += value - bin.first;
                    bin.squares += (value - bin.first) * (value - bin.first);
                }
            }
        }
    });
}

std::string draw(const Panel &left, const Panel &right, double rate, bool same_scale) {
    const Index count = std::max(std::ssize(left.signals), std::ssize(right.signals));
    const Index row_height = std::clamp<Index>(440 / count, 28, 110);
    const Index bottom = title_height + (left.complex ? cell * ((count - 1) / cells_across + 1)
                                                      : row_height * count);
    const Index width = 2 * panel_width + margin;
    const Index height = bottom + (left.complex ? margin : axis_height);
    std::string svg = cat(
        "<svg xmlns='http://www.w3.org/2000/svg' width='", width, "' height='", height,
        "' viewBox='0 0 ", width, ' ', height, "' font-family='sans-serif' font-size='12' ",
        "fill='#222' stroke-linejoin='round'>\n<rect width='100%' height='100%' fill='#fff'/>\n");
    for (const Panel *panel : {&left, &right}) {
        const double start = panel == &left ? 0 : panel_width;
        const double x = start + (left.complex ? 3 * margin : label_width);
        const char *colour = panel == &left ? "#4a5568" : "#0b62a4";
        svg += text_at(x, title_height - 16, "start", panel->title, " font-size='16'");
        if (!left.complex) {
            svg += draw_time_axis(x, double(bottom), double(left.rows) / (rate > 0 ? rate : 1),
                                  rate > 0 ? "seconds" : "samples");
        }
        for (Index k = 0; k < std::ssize(panel->signals); ++k) {
            const Panel::Signal &signal = panel->signals[k];
            if (left.complex) {
                const auto [down, across] = std::div(k, cells_across);
                svg += draw_constellation(signal, x + double(cell * across),
                                          double(title_height + cell * down), colour);
                continue;
            }
            Extent extent;
            extent.include(same_scale ? left.signals[k] : signal);
            extent.include(same_scale ? right.signals[k] : signal);
            svg +=
                draw_trace(signal, extent, x, double(title_height + row_height * k),
                           double(row_height), colour, double(left.rows) >= crowded * trace_width);
        }
    }
    return svg + "</svg>\n";
}

} // namespace bss::cli
