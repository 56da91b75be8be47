// The inputs of one run: recordings with the same channels, one after another in time.
#pragma once

#include "options.hpp"

namespace bss::cli {

struct Recording {
    std::unique_ptr<Reader> reader;
    Selection channels;

    const Column &channel(Index k) const { return reader->columns[channels[k]]; }
    Index rows() const { return channel(0).rows; }
};

// Rows of one recording that fit in a block.
struct Stretch {
    const Recording *recording;
    Index first, count;

    void read(Block &block) const {
        recording->reader->read(first, count, recording->channels, block);
    }
};

class Dataset {
  public:
    // Several files of one channel each are joined as the channels of one recording. The channels
    // are those of the model if `model_names` has an entry for each, else the user's choice.
    explicit Dataset(const Options &options, const std::vector<std::string> &model_names = {});

    const std::vector<Recording> &recordings() const { return recordings_; }
    const Recording &first() const { return recordings_.front(); }
    Index channels() const { return std::ssize(first().channels); }
    Index rows() const;
    double rate() const { return first().channel(0).rate; }
    bool complex() const { return first().reader->complex; }
    bool single() const;

    // For each channel: its name or "", its name or number, and its coarsest quantisation step.
    std::vector<std::string> names() const;
    std::vector<std::string> labels() const;
    std::vector<double> steps() const;

    // Part `share` of `shares` equal parts of all rows, cut into blocks of about so many values.
    std::vector<Stretch> stretches(Index values, Index share = 0, Index shares = 1) const;

  private:
    void require_like_first(const Recording &recording) const;

    std::vector<Recording> recordings_;
};

// Lists the rows that hold NaN.
void find_gaps(const Block &block, std::vector<Index> &gaps);

void fill_rows(Block &block, const std::vector<Index> &rows, double value);

} // namespace bss::cli
