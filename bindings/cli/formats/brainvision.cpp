// BrainVision recordings: a header of key=value lines, which names a file of raw samples.
#include "formats/array.hpp"
#include "formats/formats.hpp"
#include "formats/strings.hpp"
#include "formats/text.hpp"

#include <filesystem>
#include <map>
#include <regex>

namespace bss::cli {
namespace {

class Header {
  public:
    explicit Header(const File &file) : path(file.name()) {
        text::Lines lines(file);
        // The coordinates use the channels' keys again, so the first of each counts.
        for (std::string_view line; lines.next(line) && !line.starts_with("[Comment]");) {
            if (const auto equals = line.find('='); equals != line.npos) {
                entries_.emplace(lowercase(trimmed(line.substr(0, equals))),
                                 trimmed(line.substr(equals + 1)));
            }
        }
    }

    std::string operator[](std::string_view key) const {
        const auto found = entries_.find(lowercase(key));
        return found == entries_.end() ? "" : found->second;
    }

    void require(bool holds, std::string_view key) const {
        if (!holds) {
            bad_data(path, " is damaged or of a kind that is not read: it has ", key, '=',
                     printable((*this)[key]));
        }
    }

    template <class Number> Number positive(std::string_view key) const {
        const Number value = number_in<Number>((*this)[key]).value_or(0);
        require(value > 0 && std::isfinite(value), key);
        return value;
    }

    const std::string path;

  private:
    std::map<std::string, std::string> entries_;
};

ArrayShape shape_of(const Header &header, const File &samples) {
    const std::map<std::string, std::string_view> types{
        {"INT_16", "i16"}, {"UINT_16", "u16"}, {"INT_32", "i32"}, {"IEEE_FLOAT_32", "f32"}};
    header.require(header["DataFormat"] == "BINARY", "DataFormat");
    header.require(types.contains(header["BinaryFormat"]), "BinaryFormat");
    header.require(header["DataType"].empty() || header["DataType"] == "TIMEDOMAIN", "DataType");
    ArrayShape shape{.type = find_sample_type(types.at(header["BinaryFormat"])),
                     .columns = header.positive<Index>("NumberOfChannels"),
                     .by_column = header["DataOrientation"] == "VECTORIZED",
                     .big_endian = header["UseBigEndianOrder"] == "YES"};
    header.require(shape.columns <= max_columns, "NumberOfChannels");
    const Index row_bytes = shape.type->bytes() * shape.columns;
    shape.rows = samples.size() / row_bytes;
    if (shape.rows == 0 || samples.size() % row_bytes != 0 ||
        number_in<Index>(header["DataPoints"]).value_or(shape.rows) != shape.rows) {
        bad_data(samples.name(), " is truncated, or not the recording that ", header.path,
                 " describes");
    }
    return shape;
}

std::string from_latin1(std::string_view text) {
    std::string utf8;
    for (const unsigned char c : text) {
        utf8 += c < 0x80 ? std::string{char(c)}
                         : std::string{char(0xc0 | c >> 6), char(0x80 | (c & 0x3f))};
    }
    return utf8;
}

class BrainVisionReader : public ArrayReader {
  public:
    BrainVisionReader(const Header &header, File samples, const ArrayShape &shape)
        : ArrayReader(std::move(samples), shape) {
        const std::regex escaped_comma(R"(\\1)");
        text::Fields splitter;
        for (Column &column : columns) {
            const std::string key = cat("Ch", resolutions_.size() + 1);
            const std::string entry = header[key] + ",,,";
            const std::string line = header["Codepage"] == "UTF-8" ? entry : from_latin1(entry);
            const auto fields = splitter.split(line, ','); // name, reference, resolution, unit
            header.require(fields.size() >= 4, key);
            const double resolution =
                fields[2].empty() ? 1 : number_in<double>(fields[2]).value_or(0);
            header.require(std::isnormal(resolution), key);
            resolutions_.push_back(resolution);
            column.name = std::regex_replace(std::string(fields[0]), escaped_comma, ",");
            column.unit = fields[3].empty() ? "µV" : fields[3];
            column.rate = 1e6 / header.positive<double>("SamplingInterval");
            column.step *= std::abs(resolution);
            column.aside = aside_by_name(column.name);
        }
    }

    void read(Index first, Index count, const Selection &selection, Block &block) override {
        ArrayReader::read(first, count, selection, block);
        block.visit([&](auto *values) {
            for (Index row = 0; row < count; ++row) {
                for (const Index column : selection) {
                    *values++ *= resolutions_[column];
                }
            }
        });
    }

  private:
    std::vector<double> resolutions_;
};

std::unique_ptr<Reader> open_brainvision(File file, const FileOptions &) {
    const Header header(file);
    header.require(!header["DataFile"].empty(), "DataFile");
    const std::string path =
        std::filesystem::path(header.path).replace_filename(header["DataFile"]);
    File samples = File::open(path);
    const ArrayShape shape = shape_of(header, samples);
    auto reader = std::make_unique<BrainVisionReader>(header, std::move(samples), shape);
    reader->companion = path;
    return reader;
}

} // namespace

const Format brainvision_format{.extensions = ".vhdr", .open = open_brainvision};

} // namespace bss::cli
