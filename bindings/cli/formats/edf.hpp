// EDF and BDF: a header of fixed-width text, then records that hold each signal in turn.
#pragma once

#include "formats/recording.hpp"

#include <array>

namespace bss::cli::edf {

constexpr std::string_view edf_version = "0", bdf_version = "\xff"
                                                            "BIOSEMI";

struct Signal {
    std::string label, transducer, unit, physical_min, physical_max, digital_min, digital_max,
        prefilter, samples_per_record, reserved;

    bool is_annotations() const { return label == "EDF Annotations" || label == "BDF Annotations"; }
};

// The fields stay text, so that those of a copied signal do not change.
struct Header {
    std::string version, patient, recording, start_date, start_time, header_bytes, reserved,
        records, record_seconds, signal_count;
    std::vector<Signal> signals;

    static Header read(const File &file);
    // Also sets the fields that follow from the number of signals.
    void write(File &file);

    Index sample_bytes() const { return version == bdf_version ? 3 : 2; }
};

// physical = offset + gain · digital
struct Calibration {
    double gain, offset;
    // Its gain is 0 or not finite if the signal's ranges are invalid.
    static Calibration of(const Signal &signal);
};

class EdfReader : public Reader {
  public:
    explicit EdfReader(File file);
    void read(Index first, Index count, const Selection &selection, Block &block) override;

    const Header &header() const { return header_; }
    Index records() const { return records_; }
    // The bytes of one signal in one record.
    void append_bytes(Index record, Index signal, std::string &bytes) const;

  private:
    File file_;
    Header header_;
    Index records_ = 0, data_start_ = 0;
    std::vector<Index> offsets_; // of each signal in a record, and of the record's end
    std::vector<unsigned char> bytes_;
};

std::unique_ptr<Writer> create(File &file, const Layout &layout, Notes &notes);

} // namespace bss::cli::edf
