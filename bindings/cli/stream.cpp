// bss stream: raw samples from standard input, sources to standard output, as they arrive.
#include "dataset.hpp"
#include "formats/array.hpp"
#include "library.hpp"

#include <iostream>
#include <unistd.h>

namespace bss::cli {
namespace {

using Stream = std::unique_ptr<bss_stream, Destroy<bss_stream_destroy>>;

constexpr Index buffer_bytes = 1 << 16; // what a pipe holds

// Gives whatever whole rows have arrived, so that a slow source adds no delay.
class LiveInput {
  public:
    LiveInput(const SampleType &type, Index channels)
        : type_(type), channels_(channels), row_bytes_(type.bytes() * channels),
          bytes_(row_bytes_ + buffer_bytes) {}

    bool next(Block &block) {
        while (held_ < row_bytes_) {
            const Index got = read(STDIN_FILENO, &bytes_[held_], bytes_.size() - held_);
            if (got < 0) {
                system_failure("cannot read standard input");
            }
            if (got == 0 && held_ > 0) {
                bad_data("the input ends inside a sample, after ", held_, " of its ", row_bytes_,
                         " bytes; check --type and --channel-count");
            }
            if (got == 0) {
                return false;
            }
            held_ += got;
        }
        auto *values = block.reshape<double>(held_ / row_bytes_, channels_, type_.complex);
        type_.decode(bytes_.data(), block.rows * block.width(), values);
        held_ %= row_bytes_;
        std::memmove(bytes_.data(), bytes_.data() + block.rows * row_bytes_, held_);
        return true;
    }

  private:
    const SampleType &type_;
    Index channels_, row_bytes_, held_ = 0;
    std::vector<char> bytes_;
};

// Pushes the rows between the gaps, whose sources are NaN.
void push(const Context &context, bss_stream *stream, const Block &x,
          const std::vector<Index> &gaps, Block &sources) {
    Index first = 0;
    for (std::size_t gap = 0; gap <= gaps.size(); ++gap) {
        const Index end = gap < gaps.size() ? gaps[gap] : x.rows;
        if (end > first) {
            const bss_view in = x.view(first, end - first);
            const bss_buffer out = sources.buffer(first, end - first);
            context.check(bss_stream_push(context, stream, &in, &out));
        }
        first = end + 1;
    }
    fill_rows(sources, gaps, NAN);
}

} // namespace

void stream(const Options &options) {
    if (isatty(STDOUT_FILENO) != 0) {
        bad_use("the sources are binary; send standard output to a file or a pipe");
    }
    const SampleType &type =
        *find_sample_type(options.file.type.empty() ? "f32" : options.file.type);
    const Index library_type = type.complex ? BSS_C128 : BSS_F64;
    const Context context;
    Index channels = options.file.channel_count;
    bss_stream *created = nullptr;
    if (!options.start.empty()) {
        const Model start = context.load(options.start);
        if (channels != 0 && channels != bss_model_channels(start.get())) {
            bad_use(options.start, " is a model of ", bss_model_channels(start.get()), " channels");
        }
        channels = bss_model_channels(start.get());
        context.check(bss_stream_create_from(context, options.pipeline.c_str(), library_type,
                                             start.get(), &created));
    } else if (channels == 0) {
        bad_use("stream needs --channel-count, or a model to --start from");
    } else {
        context.check(
            bss_stream_create(context, options.pipeline.c_str(), library_type, channels, &created));
    }
    const Stream live(created);
    context.check(bss_stream_freeze(context, live.get(), options.freeze ? 1 : 0));
    const auto saved =
        options.model.empty() ? nullptr : std::make_unique<PendingFile>(options.model);

    const bool single = type.integer() || type.single();
    File output(dup(STDOUT_FILENO), "standard output");
    ArrayWriter writer(output, floating_type(type.complex, single));
    LiveInput input(type, channels);
    Block x, sources;
    std::vector<Index> gaps;
    Index missing = 0;
    while (input.next(x)) {
        find_gaps(x, gaps);
        missing += std::ssize(gaps);
        sources.reshape(x.rows, bss_stream_components(live.get()), x.complex, single);
        push(context, live.get(), x, gaps, sources);
        writer.write(sources);
    }
    if (missing > 0) {
        std::cerr << "note: " << counted(missing, "sample") << " with NaN gave NaN sources\n";
    }
    if (saved) {
        context.save(context.make(bss_stream_model, live.get()), saved->file());
        PendingFile::commit({saved.get()});
    }
}

} // namespace bss::cli
