#include "dataset.hpp"

#include "channels.hpp"
#include "formats/formats.hpp"

#include <filesystem>
#include <utility>

namespace bss::cli {
namespace {

using Readers = std::vector<std::unique_ptr<Reader>>;

bool is_mono(const std::unique_ptr<Reader> &reader) {
    return std::ranges::count(reader->columns, "", &Column::aside) == 1;
}

void require_same_kind(const Recording &a, const Recording &b) {
    if (a.reader->complex != b.reader->complex) {
        bad_data("one of ", a.reader->path, " and ", b.reader->path, " is complex, the other real");
    }
    if (a.channel(0).rate != b.channel(0).rate) {
        bad_data(a.reader->path, " and ", b.reader->path,
                 " differ in sampling rate: ", a.channel(0).rate, " and ", b.channel(0).rate,
                 " Hz");
    }
}

class JoinedReader : public Reader {
  public:
    explicit JoinedReader(Readers readers) {
        path = cat("the set of ", readers.size(), " files");
        complex = readers.front()->complex;
        single = std::ranges::all_of(readers, &Reader::single);
        for (auto &reader : readers) {
            Selection channel = choose_channels(*reader, "");
            parts_.push_back({std::move(reader), std::move(channel)});
            const Recording &part = parts_.back(), &first = parts_.front();
            require_same_kind(first, part);
            if (part.rows() != first.rows()) {
                bad_data("the channels of one recording must be equally long, but ",
                         first.reader->path, " has ", first.rows(), " samples and ",
                         part.reader->path, " has ", part.rows());
            }
            columns.push_back(part.channel(0));
            columns.back().name = std::filesystem::path(part.reader->path).stem();
        }
    }

    void read(Index first, Index count, const Selection &selection, Block &block) override {
        block.reshape(count, std::ssize(selection), complex, single);
        for (Index k = 0; k < block.channels; ++k) {
            Stretch{&parts_[selection[k]], first, count}.read(channel_);
            block.copy_channel(k, channel_, 0);
        }
    }

  private:
    std::vector<Recording> parts_;
    Block channel_;
};

// x · 0 is 0 for every finite x, and unlike a test of each value, the sum of those vectorises.
template <class Real> bool all_finite(const Real *values, Index count) {
    constexpr Index lanes = 64 / sizeof(Real);
    Real sums[lanes] = {};
    Index i = 0;
    for (; i + lanes <= count; i += lanes) {
        for (Index lane = 0; lane < lanes; ++lane) {
            sums[lane] += values[i + lane] * 0;
        }
    }
    const auto finite = [](Real value) { return std::isfinite(value); };
    return std::ranges::all_of(sums, finite) && std::all_of(values + i, values + count, finite);
}

} // namespace

Dataset::Dataset(const Options &options, const std::vector<std::string> &model_names) {
    Readers readers;
    for (const std::string &path : options.inputs) {
        readers.push_back(open_recording(path, options.file));
        require_distinct({readers.back()->companion},
                         {options.output, options.plot, options.model});
    }
    if (readers.size() > 1 && std::ranges::all_of(readers, is_mono)) {
        auto joined = std::make_unique<JoinedReader>(std::exchange(readers, {}));
        readers.push_back(std::move(joined));
    }
    for (auto &reader : readers) {
        Selection chosen = !model_names.empty()
                               ? match_channels(*reader, options.channels, model_names, "the model")
                           : recordings_.empty() ? choose_channels(*reader, options.channels)
                                                 : match_channels(*reader, options.channels,
                                                                  names(), first().reader->path);
        recordings_.push_back({std::move(reader), std::move(chosen)});
        require_like_first(recordings_.back());
    }
}

void Dataset::require_like_first(const Recording &recording) const {
    require_same_kind(first(), recording);
    for (Index k = 0; k < channels(); ++k) {
        const std::string &unit = first().channel(k).unit, &other = recording.channel(k).unit;
        if (!unit.empty() && !other.empty() && unit != other) {
            bad_data(labels()[k], " is in ", unit, " in ", first().reader->path, " but in ", other,
                     " in ", recording.reader->path);
        }
    }
}

Index Dataset::rows() const {
    Index total = 0;
    for (const Recording &recording : recordings_) {
        total += recording.rows();
    }
    return total;
}

bool Dataset::single() const {
    return std::ranges::all_of(recordings_, [](const Recording &r) { return r.reader->single; });
}

std::vector<std::string> Dataset::names() const {
    std::vector<std::string> names(channels());
    std::ranges::transform(first().channels, names.begin(),
                           [&](Index k) { return first().reader->columns[k].name; });
    return names;
}

std::vector<std::string> Dataset::labels() const {
    std::vector<std::string> labels(channels());
    std::ranges::transform(first().channels, labels.begin(),
                           [&](Index k) { return first().reader->label(k); });
    return labels;
}

std::vector<double> Dataset::steps() const {
    std::vector<double> steps(channels());
    for (const Recording &recording : recordings_) {
        for (Index k = 0; k < channels(); ++k) {
            steps[k] = std::max(steps[k], recording.channel(k).step);
        }
    }
    return steps;
}

std::vector<Stretch> Dataset::stretches(Index values, Index share, Index shares) const {
    Index from = rows() * share / shares, to = rows() * (share + 1) / shares;
    std::vector<Stretch> stretches;
    for (const Recording &recording : recordings_) {
        const Index length = values / std::ssize(recording.reader->columns) + 1;
        const Index end = std::min(to, recording.rows());
        for (Index row = std::max<Index>(from, 0); row < end; row += length) {
            stretches.push_back({&recording, row, std::min(length, end - row)});
        }
        from -= recording.rows();
        to -= recording.rows();
    }
    return stretches;
}

void find_gaps(const Block &block, std::vector<Index> &gaps) {
    gaps.clear();
    const Index width = block.width();
    block.visit([&](auto *values) {
        if (all_finite(values, block.rows * width)) {
            return;
        }
        for (Index row = 0; row < block.rows; ++row) {
            const auto *sample = values + row * width;
            if (std::any_of(sample, sample + width, [](auto value) { return std::isnan(value); })) {
                gaps.push_back(row);
            }
        }
    });
}

void fill_rows(Block &block, const std::vector<Index> &rows, double value) {
    block.visit([&](auto *values) {
        for (const Index row : rows) {
            std::fill_n(values + row * block.width(), block.width(), value);
        }
    });
}

} // namespace bss::cli
