// What the command sees of a file, whatever its format.
#pragma once

#include "formats/block.hpp"
#include "formats/file.hpp"

#include <cmath>
#include <functional>
#include <memory>

namespace bss::cli {

struct Column {
    std::string name, unit; // empty if the file gives none
    Index rows = 0;
    double rate = 0; // samples per second, 0 if unknown
    double step = 0; // of the quantisation, 0 if none
    bool numeric = true;
    std::string aside; // why it is not taken for a signal, such as "a clock"
    std::string fault; // why it cannot be read as one, for a user who tries
};

// Indices of columns that share one rate.
using Selection = std::vector<Index>;

class Reader {
  public:
    virtual ~Reader() = default;

    // Rows [first, first + count) in physical units, with NaN for a missing value.
    virtual void read(Index first, Index count, const Selection &selection, Block &block) = 0;

    // The column's name, or failing that its number.
    std::string label(Index column) const;

    std::string path;
    std::string companion; // the file of samples that `path` names, if it holds none itself
    std::vector<Column> columns;
    bool complex = false;
    bool single = false; // stored as float32
};

// What the command line says about the files, and how to read them.
struct FileOptions {
    std::string type;
    Index channel_count = 0;
    double rate = 0;
    bool transpose = false;
    Index threads = 0; // 0 for all cores
};

// The extent of the values that a column will hold.
struct Range {
    double low = HUGE_VAL, high = -HUGE_VAL;
    bool whole = true, gaps = false;

    void include(double value) {
        if (std::isnan(value)) {
            gaps = true;
        } else {
            low = std::min(low, value);
            high = std::max(high, value);
            whole = whole && value == std::rint(value);
        }
    }
};

// A column of an output.
struct Track {
    std::string name, unit;
    Index origin = -1;  // its column in the input, -1 for a source
    Index channel = -1; // in the blocks that the writer gets; -1 if it copies the input's bytes
};

struct Layout {
    std::vector<Track> tracks;
    Index rows = 0;
    double rate = 0;
    bool complex = false, single = false;
    const Reader *origin = nullptr; // the input, unless there are several
    FileOptions options;
    // Goes through the output once, for formats that must choose a scale first.
    std::function<std::vector<Range>()> measure;

    bool only_sources() const {
        return std::ranges::all_of(tracks, [](const Track &track) { return track.origin < 0; });
    }
};

class Writer {
  public:
    virtual ~Writer() = default;
    virtual void write(const Block &block) = 0;
    virtual void finish() {}
};

// Whether a name such as "Timestamp" or "Status" says that a column holds no signal, and why.
std::string aside_by_name(std::string_view name);

// The gain that takes the largest value just short of `full_scale`. It is noted for the user.
double gain_to_fill(const std::vector<Range> &ranges, double full_scale, const File &file,
                    Notes &notes);

// Tells the user of a format without NaN what became of the missing values, if there are any.
void note_filled_gaps(const std::vector<Range> &ranges, const File &file, Notes &notes);

} // namespace bss::cli
