// A rectangular array of binary numbers in a file: the body of raw and .npy files.
#pragma once

#include "formats/recording.hpp"

namespace bss::cli {

struct SampleType {
    std::string_view name, numpy; // "f32" and "f4"
    bool complex;
    Index part_bytes;
    double low, high; // of an integer type, else both 0
    // Both convert `count` real numbers.
    void (*decode)(const char *bytes, Index count, double *values);
    void (*encode)(const double *values, Index count, char *bytes);

    Index bytes() const { return complex ? 2 * part_bytes : part_bytes; }
    bool integer() const { return high > 0; }
    bool single() const { return !integer() && part_bytes == 4; }
};

std::span<const SampleType> sample_types();
const SampleType *find_sample_type(std::string_view name);
const SampleType &floating_type(bool complex, bool single);

// The type that an extension such as .cf32 stands for, if any.
const SampleType *raw_type_of(const std::string &path);

struct ArrayShape {
    const SampleType *type = nullptr;
    Index offset = 0, rows = 0, columns = 0;
    bool by_column = false, big_endian = false;
};

class ArrayReader : public Reader {
  public:
    ArrayReader(File file, const ArrayShape &shape);
    void read(Index first, Index count, const Selection &selection, Block &block) override;

  private:
    void fetch(Index element, Index rows, Index channels, Block &block);

    File file_;
    ArrayShape shape_;
    std::vector<char> bytes_;
    Block stored_;
};

// Writes rows one after another, little-endian, times `gain`.
class ArrayWriter : public Writer {
  public:
    ArrayWriter(File &file, const SampleType &type, double gain = 1)
        : file_(file), type_(type), gain_(gain) {}
    void write(const Block &block) override;

  private:
    File &file_;
    const SampleType &type_;
    double gain_;
    std::vector<double> scaled_;
    std::vector<char> bytes_;
};

// More columns than any separation could use; past it, a file is refused before it is read.
constexpr Index max_columns = 16384;

} // namespace bss::cli
