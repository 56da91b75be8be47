// WAV and FLAC, through libsndfile.
#include "formats/array.hpp"
#include "formats/formats.hpp"

#include <sndfile.hh>

namespace bss::cli {
namespace {

// Bits of a linear integer encoding, else 0.
int pcm_bits(int format) {
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return 8;
    case SF_FORMAT_PCM_16:
        return 16;
    case SF_FORMAT_PCM_24:
        return 24;
    case SF_FORMAT_PCM_32:
        return 32;
    default:
        return 0;
    }
}

class SoundReader : public Reader {
  public:
    explicit SoundReader(File file)
        : file_(std::move(file)), sound_(file_.descriptor(), false, SFM_READ) {
        if (sound_.error() != SF_ERR_NO_ERROR) {
            bad_data(file_.name(), " is damaged or not a sound file: ", sound_.strError());
        }
        refuse_truncated();
        single = (format() & SF_FORMAT_SUBMASK) == SF_FORMAT_FLOAT;
        Column column;
        column.rows = sound_.frames();
        column.rate = sound_.samplerate();
        column.step = pcm_bits(format()) > 0 ? std::ldexp(1.0, 1 - pcm_bits(format())) : 0;
        columns.assign(sound_.channels(), column);
    }

    int format() const { return sound_.format(); }

    void read(Index first, Index count, const Selection &selection, Block &block) override {
        if (single) {
            read_as<float>(first, count, selection, block);
        } else {
            read_as<double>(first, count, selection, block);
        }
    }

  private:
    // libsndfile takes a cut WAV file for a shorter recording.
    void refuse_truncated() {
        SF_CHUNK_INFO chunk{.id = "data", .id_size = 4, .datalen = 0, .data = nullptr};
        SF_CHUNK_ITERATOR *data = sf_get_chunk_iterator(sound_.rawHandle(), &chunk);
        if (data == nullptr || sf_get_chunk_size(data, &chunk) != SF_ERR_NO_ERROR) {
            return;
        }
        // A recorder that writes to a pipe states a length near the largest that fits.
        const bool stated = chunk.datalen < 0x7fff0000;
        const Index frame_bytes = pcm_bits(format()) / 8 * sound_.channels();
        const Index present = frame_bytes > 0 ? (sound_.frames() + 1) * frame_bytes : file_.size();
        if (stated && chunk.datalen >= present) {
            bad_data(file_.name(), " is truncated: its header promises ", chunk.datalen,
                     " bytes of samples");
        }
    }

    template <class Real>
    void read_as(Index first, Index count, const Selection &selection, Block &block) {
        Real *frames = frames_.reshape<Real>(count, sound_.channels(), false);
        if ((first != position_ && sound_.seek(first, SEEK_SET) != first) ||
            sound_.readf(frames, count) != count) {
            bad_data(file_.name(), " is truncated or damaged after sample ", first);
        }
        position_ = first + count;
        block.reshape<Real>(count, std::ssize(selection), false);
        for (Index k = 0; k < block.channels; ++k) {
            block.copy_channel(k, frames_, selection[k]);
        }
    }

    File file_;
    SndfileHandle sound_;
    Index position_ = 0;
    Block frames_;
};

class SoundWriter : public Writer {
  public:
    SoundWriter(File &file, const Layout &layout, Notes &notes) : file_(file) {
        const auto *origin =
            layout.only_sources() ? nullptr : dynamic_cast<const SoundReader *>(layout.origin);
        const int channels = int(layout.tracks.size());
        const int rate = int(std::clamp(std::rint(layout.rate), 1.0, 2e9));
        const bool flac = extension_of(file.name()) == "flac";
        const bool huge = double(layout.rows) * channels * sizeof(double) > 4e9;
        const int container = flac ? SF_FORMAT_FLAC : huge ? SF_FORMAT_RF64 : SF_FORMAT_WAV;

        // A cleaned recording keeps its encoding, unless that is lossy.
        int format = container | (origin != nullptr ? origin->format() & SF_FORMAT_SUBMASK : 0);
        const bool exact = pcm_bits(format) > 0 || (format & SF_FORMAT_SUBMASK) == SF_FORMAT_DOUBLE;
        if (!exact || SndfileHandle::formatCheck(format, channels, rate) == 0) {
            format = container | (flac ? SF_FORMAT_PCM_24 : SF_FORMAT_FLOAT);
        }
        if (SndfileHandle::formatCheck(format, channels, rate) == 0) {
            bad_use(file.name(), " cannot hold ", channels, " channels; use ",
                    flac ? ".wav" : ".npy");
        }
        if (rate != layout.rate) {
            notes.push_back(cat(file.name(), " states a rate of ", rate, " Hz, a whole number"));
        }
        sound_ = SndfileHandle(file.descriptor(), false, SFM_WRITE, format, channels, rate);
        check();
        // Without this, reading and writing scale integers differently.
        sound_.command(SFC_SET_CLIPPING, nullptr, SF_TRUE);
        // That chunk holds the time of day, so that no two runs would give the same file.
        sound_.command(SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);

        const std::vector<Range> ranges = layout.measure();
        const auto fits = [](const Range &range) { return range.low >= -1 && range.high <= 1; };
        if (origin == nullptr || !std::ranges::all_of(ranges, fits)) {
            gain_ = gain_to_fill(ranges, 1, file, notes);
        }
        note_filled_gaps(ranges, file, notes);
    }

    void write(const Block &block) override {
        scaled_.resize(block.rows * block.channels);
        block.visit([&](auto *values) {
            std::transform(values, values + scaled_.size(), scaled_.begin(),
                           [&](double x) { return std::isnan(x) ? 0 : gain_ * x; });
        });
        check(sound_.writef(scaled_.data(), block.rows) == block.rows);
    }

    // Closing writes the header and FLAC's last frame.
    void finish() override {
        errno = 0;
        if (sf_close(sound_.takeOwnership()) != 0 || errno == ENOSPC || errno == EFBIG) {
            system_failure("cannot write ", file_.name());
        }
    }

  private:
    void check(bool succeeded = true) const {
        if (!succeeded || sound_.error() != SF_ERR_NO_ERROR) {
            throw Failure(Blame::system,
                          cat("cannot write ", file_.name(), ": ", sound_.strError()));
        }
    }

    File &file_;
    SndfileHandle sound_;
    double gain_ = 1;
    std::vector<double> scaled_;
};

} // namespace

const Format sound_format{
    .extensions = ".wav .flac",
    .open = [](File file, const FileOptions &) -> std::unique_ptr<Reader> {
        return std::make_unique<SoundReader>(std::move(file));
    },
    .create = [](File &file, const Layout &layout, Notes &notes) -> std::unique_ptr<Writer> {
        return std::make_unique<SoundWriter>(file, layout, notes);
    },
    .needs_rate = true};

} // namespace bss::cli
