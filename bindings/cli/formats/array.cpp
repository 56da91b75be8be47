#include "formats/array.hpp"

#include "formats/formats.hpp"

#include <array>
#include <bit>
#include <limits>

namespace bss::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class T> void decode(const char *bytes, Index count, double *values) {
    for (Index i = 0; i < count; ++i) {
        T stored;
        std::memcpy(&stored, bytes + i * sizeof(T), sizeof(T));
        values[i] = double(stored);
    }
}

template <class T> void encode(const double *values, Index count, char *bytes) {
    for (Index i = 0; i < count; ++i) {
        const double value = values[i];
        const T stored = T(std::is_floating_point_v<T> ? value
                           : std::isnan(value)         ? 0
                                                       : std::rint(value));
        std::memcpy(bytes + i * sizeof(T), &stored, sizeof(T));
    }
}

template <class T>
constexpr SampleType stored_as(std::string_view name, std::string_view numpy,
                               bool complex = false) {
    using Limits = std::numeric_limits<T>;
    const double low = Limits::is_integer ? double(Limits::lowest()) : 0;
    const double high = Limits::is_integer ? double(Limits::max()) : 0;
    return {name, numpy, complex, sizeof(T), low, high, decode<T>, encode<T>};
}

constexpr std::array types{
    stored_as<float>("f32", "f4"),          stored_as<double>("f64", "f8"),
    stored_as<std::int8_t>("i8", "i1"),     stored_as<std::int16_t>("i16", "i2"),
    stored_as<std::int32_t>("i32", "i4"),   stored_as<std::int64_t>("i64", "i8"),
    stored_as<std::uint8_t>("u8", "u1"),    stored_as<std::uint16_t>("u16", "u2"),
    stored_as<std::uint32_t>("u32", "u4"),  stored_as<float>("cf32", "c8", true),
    stored_as<double>("cf64", "c16", true), stored_as<std::int16_t>("ci16", "", true),
};

bool is_every_column(const Selection &selection, Index columns) {
    return std::ssize(selection) == columns && std::ranges::is_sorted(selection);
}

std::unique_ptr<Reader> open_raw(File file, const FileOptions &options) {
    const SampleType *type =
        options.type.empty() ? raw_type_of(file.name()) : find_sample_type(options.type);
    if (type == nullptr || options.channel_count == 0) {
        bad_use(file.name(), " holds raw samples; pass ", type ? "" : "--type (such as f32) and ",
                "--channel-count N");
    }
    const Index row_bytes = type->bytes() * options.channel_count, size = file.size();
    if (size % row_bytes != 0) {
        bad_data(file.name(), " is truncated, or not ", options.channel_count, " channels of ",
                 type->name, ": its ", size, " bytes are no multiple of ", row_bytes);
    }
    const ArrayShape shape{
        .type = type, .rows = size / row_bytes, .columns = options.channel_count};
    return std::make_unique<ArrayReader>(std::move(file), shape);
}

std::unique_ptr<Writer> create_raw(File &file, const Layout &layout, Notes &notes) {
    const SampleType *type = raw_type_of(file.name());
    if (type == nullptr) {
        const SampleType *of_input = find_sample_type(layout.options.type);
        type = of_input != nullptr && of_input->complex == layout.complex && !layout.only_sources()
                   ? of_input
                   : &floating_type(layout.complex, layout.single);
        notes.push_back(
            cat(file.name(), " holds ", layout.tracks.size(), " channels of ", type->name));
    }
    double gain = 1;
    if (type->integer()) {
        const std::vector<Range> ranges = layout.measure();
        const bool fits = std::ranges::all_of(ranges, [&](const Range &range) {
            return range.low >= type->low && range.high < type->high + 0.5;
        });
        if (!fits && type->low == 0) {
            bad_data("the result does not fit in ", type->name, "; write a .f32 file instead");
        }
        // Counts from a converter keep their scale; fractions would be rounded away.
        const bool counts = !layout.only_sources() && layout.origin->columns.front().step == 1;
        if (!fits || !counts) {
            gain = gain_to_fill(ranges, type->high, file, notes);
        }
        note_filled_gaps(ranges, file, notes);
    }
    return std::make_unique<ArrayWriter>(file, *type, gain);
}

} // namespace

const Format raw_format{.extensions = ".raw .bin .iq .fdt .f32 .f64 .i16 .i32 .cf32 .cf64 .ci16",
                        .open = open_raw,
                        .create = create_raw};

std::span<const SampleType> sample_types() { return types; }

const SampleType *find_sample_type(std::string_view name) {
    const auto *found = std::ranges::find(types, name, &SampleType::name);
    return found == types.end() ? nullptr : found;
}

const SampleType &floating_type(bool complex, bool single) {
    return *find_sample_type(cat(complex ? "c" : "", single ? "f32" : "f64"));
}

const SampleType *raw_type_of(const std::string &path) {
    const std::string extension = extension_of(path);
    return find_sample_type(extension == "fdt" ? "f32" : extension);
}

ArrayReader::ArrayReader(File file, const ArrayShape &shape)
    : file_(std::move(file)), shape_(shape) {
    complex = shape.type->complex;
    single = shape.type->single();
    Column column;
    column.rows = shape.rows;
    column.step = shape.type->integer() ? 1 : 0;
    columns.assign(shape.columns, column);
}

// Decodes `rows` × `channels` consecutive elements.
void ArrayReader::fetch(Index element, Index rows, Index channels, Block &block) {
    const SampleType &type = *shape_.type;
    const Index size = rows * channels * type.bytes();
    void *values = single ? static_cast<void *>(block.reshape<float>(rows, channels, complex))
                          : block.reshape<double>(rows, channels, complex);
    bytes_.resize(type.integer() ? size : 0);
    char *bytes = type.integer() ? bytes_.data() : static_cast<char *>(values);
    file_.read(shape_.offset + element * type.bytes(), bytes, size);
    for (Index at = 0; shape_.big_endian && at < size; at += type.part_bytes) {
        std::reverse(bytes + at, bytes + at + type.part_bytes);
    }
    if (type.integer()) {
        type.decode(bytes, size / type.part_bytes, static_cast<double *>(values));
    }
}

void ArrayReader::read(Index first, Index count, const Selection &selection, Block &block) {
    if (!shape_.by_column && is_every_column(selection, shape_.columns)) {
        fetch(first * shape_.columns, count, shape_.columns, block);
        return;
    }
    block.reshape(count, std::ssize(selection), complex, single);
    if (!shape_.by_column) {
        fetch(first * shape_.columns, count, shape_.columns, stored_);
    }
    for (Index k = 0; k < block.channels; ++k) {
        if (shape_.by_column) {
            fetch(selection[k] * shape_.rows + first, count, 1, stored_);
        }
        block.copy_channel(k, stored_, shape_.by_column ? 0 : selection[k]);
    }
}

void ArrayWriter::write(const Block &block) {
    const Index count = block.rows * block.width();
    if (!type_.integer() && type_.single() == block.single()) {
        file_.write(block.view().data, count * type_.part_bytes);
        return;
    }
    scaled_.resize(count);
    block.visit([&](auto *values) {
        std::transform(values, values + count, scaled_.begin(),
                       [&](double x) { return gain_ * x; });
    });
    bytes_.resize(count * type_.part_bytes);
    type_.encode(scaled_.data(), count, bytes_.data());
    file_.write(bytes_.data(), std::ssize(bytes_));
}

} // namespace bss::cli
