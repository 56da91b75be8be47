#include "formats/edf.hpp"
#include "formats/formats.hpp"
#include "formats/strings.hpp"

namespace bss::cli::edf {
namespace {

constexpr std::size_t number_width = 8, label_width = 16, max_signals = 9999;

// The most digits of a number that fit in a field. Not every reader takes an exponent.
std::string field_for(double value) {
    const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 9999999);
    std::array<char, 32> text{};
    for (int digits = number_width;; --digits) {
        char *end =
            std::to_chars(text.begin(), text.end(), value,
                          plain ? std::chars_format::fixed : std::chars_format::scientific, digits)
                .ptr;
        if (end <= text.data() + number_width) {
            std::string field(text.data(), end);
            if (plain && digits > 0) {
                field.erase(field.find_last_not_of('0') + 1);
                field.erase(field.find_last_not_of('.') + 1);
            }
            return field;
        }
    }
}

double value_of(const std::string &field) { return number_in<double>(field).value_or(NAN); }

// A field at or beyond `bound`, on the side that the sign of `margin` gives.
std::string field_beyond(double bound, double margin) {
    while ((value_of(field_for(bound + margin)) - bound) / margin <= 0) {
        margin *= 2;
    }
    return field_for(bound + margin);
}

// Spreads the range over all digital values. Whole numbers that fit, such as events, stay exact.
void calibrate(Signal &signal, Range range, Index digital_max) {
    signal.physical_min = signal.digital_min = cat(-digital_max - 1);
    signal.physical_max = signal.digital_max = cat(digital_max);
    const double peak = std::max(-range.low, range.high);
    if (!(peak < 1e99)) {
        bad_data(printable(signal.label), " reaches ", peak, ", which EDF cannot hold");
    }
    if (!range.whole || peak > double(digital_max)) {
        const double margin = 1e-4 * (range.high - range.low) + 1e-9 * peak + 1e-99;
        signal.physical_min = field_beyond(range.low, -margin);
        signal.physical_max = field_beyond(range.high, margin);
        const double spread = range.high - range.low;
        if (spread > 1e-12 * peak && spread < 256 * Calibration::of(signal).gain) {
            bad_data(printable(signal.label), " varies too little beside its offset of ", range.low,
                     " for the eight characters of an EDF range; write .npy or .csv instead");
        }
    }
}

// The samples in a record: about a second's worth, with a duration that its field gives exactly,
// and if possible no part record at the end.
Index record_length(Index rows, double rate) {
    const auto exact = [&](Index samples) {
        const double seconds = double(samples) / rate;
        return std::abs(value_of(field_for(seconds)) - seconds) <= 1e-12 * seconds;
    };
    const auto second = Index(std::clamp(std::ceil(rate), 1.0, 1e6));
    for (Index samples = second; samples >= 1 && rows / samples < 100'000'000; --samples) {
        if (rows % samples == 0 && exact(samples)) {
            return samples;
        }
    }
    return second;
}

class EdfWriter : public Writer {
  public:
    EdfWriter(File &file, const Layout &layout, Notes &notes)
        : file_(file), origin_(dynamic_cast<const EdfReader *>(layout.origin)),
          tracks_(layout.tracks) {
        const bool bdf = extension_of(file.name()) == "bdf";
        sample_bytes_ = bdf ? 3 : 2;
        digital_max_ = (Index{1} << (8 * sample_bytes_ - 1)) - 1;
        Header header = general_fields(layout, bdf, notes);

        const std::vector<Range> ranges = layout.measure();
        note_filled_gaps(ranges, file, notes);
        for (const Track &track : tracks_) {
            const bool known = origin_ != nullptr && track.origin >= 0;
            Signal &signal = header.signals.emplace_back(
                known ? origin_->header().signals[track.origin] : Signal{});
            if (track.channel >= 0 && !known) {
                signal.label = track.name.empty() ? cat("Channel ", header.signals.size())
                                                  : printable(track.name);
                signal.unit = track.unit == "µV" ? "uV" : printable(track.unit);
            }
            if (track.channel >= 0) {
                signal.samples_per_record = cat(per_record_);
                calibrate(signal, ranges[track.channel], digital_max_);
            }
            if (signal.label.size() > label_width) {
                notes.push_back(cat(file.name(), " has room for only '",
                                    signal.label.substr(0, label_width), "' of '", signal.label,
                                    "'"));
            }
            calibrations_.push_back(Calibration::of(signal));
        }
        if (tracks_.size() > max_signals) {
            bad_use(file.name(), " cannot hold ", tracks_.size(), " channels; use .npy");
        }
        header.write(file);
    }

    void write(const Block &block) override {
        channels_ = block.channels;
        block.visit([&](auto *values) {
            waiting_.insert(waiting_.end(), values, values + block.rows * channels_);
        });
        write_full_records();
    }

    void finish() override {
        if (!waiting_.empty()) {
            waiting_.resize(per_record_ * channels_, NAN);
            write_full_records();
        }
    }

  private:
    Header general_fields(const Layout &layout, bool bdf, Notes &notes) {
        Header header;
        header.patient = "X X X X";
        header.recording = "Startdate X X X X";
        header.start_date = "01.01.85";
        header.start_time = "00.00.00";
        if (origin_ != nullptr) {
            header = origin_->header();
            header.signals.clear();
            per_record_ = layout.rows / origin_->records();
        } else {
            per_record_ = record_length(layout.rows, layout.rate);
            header.record_seconds = field_for(double(per_record_) / layout.rate);
        }
        if (origin_ != nullptr && header.sample_bytes() == sample_bytes_) {
            keep_annotations();
        } else {
            header.version = bdf ? bdf_version : edf_version;
            header.reserved = bdf ? "24BIT" : "";
        }
        header.records = cat((layout.rows + per_record_ - 1) / per_record_);
        if (layout.rows % per_record_ != 0) {
            notes.push_back(cat(file_.name(), " ends with ",
                                per_record_ - layout.rows % per_record_,
                                " samples of padding, to fill its last record"));
        }
        return header;
    }

    // Also beside sources: EDF+ keeps the time of each record there.
    void keep_annotations() {
        const std::vector<Signal> &signals = origin_->header().signals;
        for (Index k = 0; k < std::ssize(signals); ++k) {
            if (signals[k].is_annotations() &&
                std::ranges::find(tracks_, k, &Track::origin) == tracks_.end()) {
                tracks_.push_back({signals[k].label, "", k, -1});
            }
        }
    }

    void write_full_records() {
        const Index record_values = per_record_ * channels_;
        Index done = 0;
        bytes_.clear();
        for (; done + record_values <= std::ssize(waiting_); done += record_values, ++record_) {
            for (std::size_t k = 0; k < tracks_.size(); ++k) {
                if (tracks_[k].channel < 0) {
                    origin_->append_bytes(record_, tracks_[k].origin, bytes_);
                } else {
                    append_samples(&waiting_[done + tracks_[k].channel], calibrations_[k]);
                }
            }
        }
        file_.write(bytes_);
        waiting_.erase(waiting_.begin(), waiting_.begin() + done);
    }

    void append_samples(const double *values, Calibration calibration) {
        const auto limit = double(digital_max_);
        for (Index t = 0; t < per_record_; ++t) {
            const double value = std::isnan(values[t * channels_]) ? 0 : values[t * channels_];
            const auto digital = std::lrint(
                std::clamp((value - calibration.offset) / calibration.gain, -limit - 1, limit));
            for (Index byte = 0; byte < sample_bytes_; ++byte) {
                bytes_ += char(digital >> (8 * byte));
            }
        }
    }

    File &file_;
    const EdfReader *origin_;
    std::vector<Track> tracks_;
    std::vector<Calibration> calibrations_;
    Index sample_bytes_ = 0, digital_max_ = 0, per_record_ = 0, channels_ = 0, record_ = 0;
    std::vector<double> waiting_; // rows that do not fill a record yet
    std::string bytes_;
};

} // namespace

std::unique_ptr<Writer> create(File &file, const Layout &layout, Notes &notes) {
    return std::make_unique<EdfWriter>(file, layout, notes);
}

} // namespace bss::cli::edf
