// NumPy's .npy files: a Python dictionary that gives the type, order and shape, then the array.
#include "formats/array.hpp"
#include "formats/formats.hpp"
#include "formats/strings.hpp"

namespace bss::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr Index max_header_bytes = 65536;

// The text after 'key': up to the next of the `stops`.
std::string_view entry(std::string_view header, std::string_view key, std::string_view stops) {
    const auto colon = header.find(':', header.find(key));
    const std::string_view rest = colon == header.npos ? "" : header.substr(colon + 1);
    return trimmed(rest.substr(0, rest.find_first_of(stops)), " '\"(");
}

std::vector<Index> extents_in(std::string_view tuple, const File &file) {
    std::vector<Index> extents;
    while (!tuple.empty()) {
        const std::size_t end = std::min(tuple.find(','), tuple.size());
        extents.push_back(number_in<Index>(trimmed(tuple.substr(0, end), " L")).value_or(-1));
        if (extents.back() < 0) {
            bad_data(file.name(), " is damaged: its header has no valid shape");
        }
        tuple = trimmed(tuple.substr(std::min(end + 1, tuple.size())));
    }
    return extents;
}

ArrayShape read_header(const File &file) {
    const std::string start = file.read(0, 12);
    if (!start.starts_with(magic) || start[6] < 1 || start[6] > 3) {
        bad_data(file.name(), " is not a .npy file");
    }
    const Index length_bytes = start[6] == 1 ? 2 : 4;
    Index length = 0;
    std::memcpy(&length, &start[8], length_bytes);
    const std::string header = file.read(8 + length_bytes, std::min(length, max_header_bytes));

    const std::string_view descr = entry(header, "descr", ",}");
    const auto types = sample_types();
    const auto type = std::ranges::find_if(types, [&](const SampleType &candidate) {
        return descr.size() > 2 && candidate.numpy == descr.substr(1);
    });
    if (type == types.end()) {
        bad_data(file.name(), " holds elements of type '", printable(descr.substr(0, 20)),
                 "'; save it as float32, float64, integers or complex numbers");
    }
    const std::string_view order = entry(header, "fortran_order", ",}");
    if (order != "True" && order != "False") {
        bad_data(file.name(), " is damaged: its header gives no order");
    }
    const std::vector<Index> extents = extents_in(entry(header, "shape", ")"), file);
    if (extents.empty() || extents.size() > 2) {
        bad_data(file.name(), " has ", extents.size(),
                 " dimensions; save it as samples × channels");
    }
    return {.type = &*type,
            .offset = 8 + length_bytes + length,
            .rows = extents[0],
            .columns = extents.size() == 2 ? extents[1] : 1,
            .by_column = order == "True",
            .big_endian = descr[0] == '>'};
}

std::unique_ptr<Reader> open_npy(File file, const FileOptions &options) {
    ArrayShape shape = read_header(file);
    if (shape.rows == 0 || shape.columns == 0) {
        bad_data(file.name(), " has no samples");
    }
    const Index stored = file.size() - shape.offset;
    if (double(shape.rows) * double(shape.columns) * double(shape.type->bytes()) !=
        double(stored)) {
        bad_data(file.name(), " is truncated or damaged: ", stored, " bytes do not make ",
                 shape.rows, " × ", shape.columns, " elements of ", shape.type->name);
    }
    if (options.transpose) {
        std::swap(shape.rows, shape.columns);
        shape.by_column = !shape.by_column;
    }
    if (shape.columns > max_columns) {
        bad_data(file.name(), " has ", shape.columns, " channels of ", shape.rows, " samples; ",
                 options.transpose ? "leave out --transpose"
                                   : "if each row is a channel, pass --transpose");
    }
    return std::make_unique<ArrayReader>(std::move(file), shape);
}

std::unique_ptr<Writer> create_npy(File &file, const Layout &layout, Notes &) {
    const SampleType &type = floating_type(layout.complex, layout.single);
    // The same bytes in Fortran order are the transpose.
    const std::string shape =
        layout.options.transpose
            ? cat("True, 'shape': (", layout.tracks.size(), ", ", layout.rows, ')')
            : cat("False, 'shape': (", layout.rows, ", ", layout.tracks.size(), ')');
    std::string header = cat("{'descr': '<", type.numpy, "', 'fortran_order': ", shape, ", }");
    header.resize(117, ' '); // aligns the array at byte 128
    file.write(cat(magic, '\1', '\0', char(header.size() + 1), '\0', header, '\n'));
    return std::make_unique<ArrayWriter>(file, type);
}

} // namespace

const Format npy_format{.extensions = ".npy", .open = open_npy, .create = create_npy};

} // namespace bss::cli
