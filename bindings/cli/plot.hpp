// An SVG of signals before and after, gathered as the samples go by.
#pragma once

#include "formats/block.hpp"

#include <cmath>

namespace bss::cli {

// One side of the plot: a trace for each real signal, a constellation for each complex one.
struct Panel {
    // The samples behind one step of a trace. Its extremes keep every spike visible.
    struct Bin {
        double low = HUGE_VAL, high = -HUGE_VAL;
        double count = 0, first = 0, sum = 0, squares = 0; // of the differences from the first
    };
    struct Point {
        double x, y;
    };
    struct Signal {
        std::string label;
        std::vector<Bin> trace;
        std::vector<Point> constellation;
    };

    Panel(std::string title, const std::vector<std::string> &labels, Index rows);
    void add(const Block &block);

    std::string title;
    std::vector<Signal> signals;
    Index rows, seen = 0;
    bool complex = false;
};

// With `same_scale`, each trace on the right is drawn to the scale of its neighbour. Time is in
// seconds, or in samples if `rate` is 0.
std::string draw(const Panel &left, const Panel &right, double rate, bool same_scale);

} // namespace bss::cli
