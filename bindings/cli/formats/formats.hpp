// The file formats, picked by extension.
#pragma once

#include "formats/recording.hpp"

namespace bss::cli {

struct Format {
    std::string_view extensions;
    std::unique_ptr<Reader> (*open)(File file, const FileOptions &options);
    std::unique_ptr<Writer> (*create)(File &file, const Layout &layout, Notes &notes) = nullptr;
    // Whether the writer copies this input's other columns itself, byte for byte.
    bool (*copies_from)(const Reader &input) = nullptr;
    bool needs_rate = false;
};

// In lower case, without the dot.
std::string extension_of(const std::string &path);

std::unique_ptr<Reader> open_recording(const std::string &path, const FileOptions &options);

// Refuses a path whose format cannot hold such samples.
const Format &output_format(const std::string &path, bool complex, double rate);

extern const Format table_format, npy_format, raw_format, sound_format, edf_format, bdf_format,
    brainvision_format, gdf_format;

} // namespace bss::cli
