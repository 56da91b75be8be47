#include "formats/edf.hpp"
#include "formats/formats.hpp"
#include "formats/strings.hpp"

namespace bss::cli {
namespace edf {
namespace {

template <class Owner> struct Field {
    std::string Owner::*text;
    Index width;
};

constexpr Index part_bytes = 256; // of the general fields, and of each signal's

constexpr std::array<Field<Header>, 10> general_fields{{{&Header::version, 8},
                                                        {&Header::patient, 80},
                                                        {&Header::recording, 80},
                                                        {&Header::start_date, 8},
                                                        {&Header::start_time, 8},
                                                        {&Header::header_bytes, 8},
                                                        {&Header::reserved, 44},
                                                        {&Header::records, 8},
                                                        {&Header::record_seconds, 8},
                                                        {&Header::signal_count, 4}}};

constexpr std::array<Field<Signal>, 10> signal_fields{{{&Signal::label, 16},
                                                       {&Signal::transducer, 80},
                                                       {&Signal::unit, 8},
                                                       {&Signal::physical_min, 8},
                                                       {&Signal::physical_max, 8},
                                                       {&Signal::digital_min, 8},
                                                       {&Signal::digital_max, 8},
                                                       {&Signal::prefilter, 80},
                                                       {&Signal::samples_per_record, 8},
                                                       {&Signal::reserved, 32}}};

// The file gives one field for all owners, then the next field.
template <class Owner, class Fields>
void unpack(std::string_view bytes, const Fields &fields, std::span<Owner> owners) {
    for (const auto &[text, width] : fields) {
        for (Owner &owner : owners) {
            owner.*text = trimmed(bytes.substr(0, width), std::string_view(" \0", 2));
            bytes.remove_prefix(width);
        }
    }
}

template <class Owner, class Fields>
void pack(std::string &bytes, const Fields &fields, std::span<Owner> owners) {
    for (const auto &[text, width] : fields) {
        for (const Owner &owner : owners) {
            std::string field = owner.*text;
            field.resize(width, ' ');
            bytes += field;
        }
    }
}

// Some recorders write a plus sign or a decimal comma.
double real_in(std::string field) {
    std::ranges::replace(field, ',', '.');
    return number_in<double>(trimmed(field, "+")).value_or(NAN);
}

Index count_in(const std::string &field, Index least, const char *what, const File &file) {
    const double count = real_in(field);
    if (!(count >= double(least) && count < 1e8 && count == std::rint(count))) {
        bad_data(file.name(), " is damaged: its ", what, " is '", printable(field), "'");
    }
    return Index(count);
}

template <int bytes> std::int32_t digital_at(const unsigned char *sample) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, sample, bytes);
    constexpr int spare = 32 - 8 * bytes;
    return std::int32_t(bits << spare) >> spare;
}

template <Index sample_bytes> bool has_samples_of(const Reader &input) {
    const auto *reader = dynamic_cast<const EdfReader *>(&input);
    return reader != nullptr && reader->header().sample_bytes() == sample_bytes;
}

std::unique_ptr<Reader> open(File file, const FileOptions &) {
    return std::make_unique<EdfReader>(std::move(file));
}

} // namespace

Header Header::read(const File &file) {
    Header header;
    unpack(file.read(0, part_bytes), general_fields, std::span<Header>(&header, 1));
    if (header.version != edf_version && header.version != bdf_version) {
        bad_data(file.name(), " is not an EDF or BDF file");
    }
    const Index count = count_in(header.signal_count, 1, "number of signals", file);
    if (real_in(header.header_bytes) != double((count + 1) * part_bytes)) {
        bad_data(file.name(), " is damaged: the size of its header does not suit ", count,
                 " signals");
    }
    const std::string bytes = file.read(part_bytes, count * part_bytes);
    header.signals.resize(count);
    unpack(bytes, signal_fields, std::span<Signal>(header.signals));
    return header;
}

void Header::write(File &file) {
    signal_count = cat(signals.size());
    header_bytes = cat((signals.size() + 1) * part_bytes);
    std::string bytes;
    pack(bytes, general_fields, std::span<Header>(this, 1));
    pack(bytes, signal_fields, std::span<Signal>(signals));
    file.write(bytes);
}

Calibration Calibration::of(const Signal &signal) {
    const double low = real_in(signal.physical_min), digital_low = real_in(signal.digital_min);
    const double gain =
        (real_in(signal.physical_max) - low) / (real_in(signal.digital_max) - digital_low);
    return {gain, low - gain * digital_low};
}

EdfReader::EdfReader(File file) : file_(std::move(file)), header_(Header::read(file_)) {
    data_start_ = (std::ssize(header_.signals) + 1) * part_bytes;
    offsets_ = {0};
    for (const Signal &signal : header_.signals) {
        const Index samples = count_in(signal.samples_per_record, 1, "record length", file_);
        offsets_.push_back(offsets_.back() + samples * header_.sample_bytes());
    }
    // A count of -1 means that the recorder never came back to the header.
    const Index stated = count_in(header_.records, -1, "number of records", file_);
    const Index stored = file_.size() - data_start_;
    records_ = stored / offsets_.back();
    if (stated > 0 ? stated != records_ : stored % offsets_.back() != 0) {
        bad_data(file_.name(), " is truncated or damaged: it holds ",
                 double(stored) / double(offsets_.back()), " records",
                 stated > 0 ? cat(", and its header says ", stated) : "");
    }
    const double seconds = real_in(header_.record_seconds);
    if (!(seconds > 0 && std::isnormal(seconds))) {
        bad_data(file_.name(), " has no samples, or is damaged: a record lasts '",
                 printable(header_.record_seconds), "' seconds");
    }
    for (const Signal &signal : header_.signals) {
        const Index k = std::ssize(columns);
        const Index samples = (offsets_[k + 1] - offsets_[k]) / header_.sample_bytes();
        Column &column = columns.emplace_back();
        column.name = signal.label;
        column.unit = signal.unit;
        column.rows = samples * records_;
        column.rate = double(samples) / seconds;
        column.step = std::abs(Calibration::of(signal).gain);
        column.numeric = !signal.is_annotations();
        column.aside = column.numeric ? aside_by_name(signal.label) : "annotations";
        if (column.numeric && !std::isnormal(column.step)) {
            column.fault = cat(file_.name(), " is damaged: ", label(k), " has no valid range");
        }
    }
}

void EdfReader::read(Index first, Index count, const Selection &selection, Block &block) {
    const Index channels = std::ssize(selection), width = header_.sample_bytes();
    const Index per_record = columns[selection.front()].rows / records_;
    double *values = block.reshape<double>(count, channels, false);
    std::vector<Calibration> calibrations;
    for (const Index signal : selection) {
        calibrations.push_back(Calibration::of(header_.signals[signal]));
    }
    const Index record_bytes = offsets_.back();
    const auto [leftmost, rightmost] = std::ranges::minmax(selection);
    for (Index row = 0; row < count;) {
        const Index record = (first + row) / per_record, skip = (first + row) % per_record;
        const Index length = std::min(per_record - skip, count - row);
        const Index start = data_start_ + record * record_bytes + skip * width;
        // Short records are read in one go, long ones a signal at a time.
        const bool at_once = record_bytes <= (1 << 20);
        bytes_.resize((at_once ? offsets_[rightmost] - offsets_[leftmost] : 0) + length * width);
        for (Index k = 0; k < channels; ++k) {
            const Index held = offsets_[at_once ? leftmost : selection[k]];
            if (k == 0 || !at_once) {
                file_.read(start + held, bytes_.data(), std::ssize(bytes_));
            }
            const unsigned char *sample = bytes_.data() + offsets_[selection[k]] - held;
            const auto [gain, offset] = calibrations[k];
            for (Index t = row; t < row + length; ++t, sample += width) {
                values[t * channels + k] =
                    offset + gain * (width == 2 ? digital_at<2>(sample) : digital_at<3>(sample));
            }
        }
        row += length;
    }
}

void EdfReader::append_bytes(Index record, Index signal, std::string &bytes) const {
    bytes += file_.read(data_start_ + record * offsets_.back() + offsets_[signal],
                        offsets_[signal + 1] - offsets_[signal]);
}

} // namespace edf

const Format edf_format{.extensions = ".edf",
                        .open = edf::open,
                        .create = edf::create,
                        .copies_from = edf::has_samples_of<2>,
                        .needs_rate = true};

const Format bdf_format{.extensions = ".bdf",
                        .open = edf::open,
                        .create = edf::create,
                        .copies_from = edf::has_samples_of<3>,
                        .needs_rate = true};

} // namespace bss::cli
