#include "formats/formats.hpp"

#include "formats/array.hpp"
#include "formats/strings.hpp"

#include <array>
#include <filesystem>

namespace bss::cli {
namespace {

constexpr std::array formats{
    &table_format, &npy_format,         &sound_format, &edf_format,
    &bdf_format,   &brainvision_format, &raw_format,
#ifdef BSS_WITH_BIOSIG
    &gdf_format,
#endif
};

const Format *format_of(const std::string &path) {
    const std::string word = cat(" .", extension_of(path), ' ');
    const auto *found = std::ranges::find_if(formats, [&](const Format *format) {
        return cat(' ', format->extensions, ' ').find(word) != std::string::npos;
    });
    return found == formats.end() ? nullptr : *found;
}

std::string known_extensions(bool to_write) {
    std::vector<std::string> lists;
    for (const Format *format : formats) {
        if (format->create != nullptr || !to_write) {
            lists.emplace_back(format->extensions);
        }
    }
    return join(lists, " ");
}

} // namespace

std::string extension_of(const std::string &path) {
    return lowercase(trimmed(std::filesystem::path(path).extension().string(), "."));
}

std::unique_ptr<Reader> open_recording(const std::string &path, const FileOptions &options) {
    File file = File::open(path);
    const Format *format = format_of(path);
    // Radio captures are often called .dat, like many tables.
    if (!options.type.empty() && (format == nullptr || extension_of(path) == "dat")) {
        format = &raw_format;
    }
    if (format == nullptr) {
        bad_use("the extension of ", path, " is not one of ", known_extensions(false),
                "; for raw samples, pass --type and --channel-count");
    }
    if (options.transpose && format != &npy_format) {
        bad_use("--transpose is for .npy files, and ", path, " is not one");
    }
    if (file.size() == 0) {
        bad_data(path, " is empty");
    }
    std::unique_ptr<Reader> reader = format->open(std::move(file), options);
    reader->path = path;
    for (Column &column : reader->columns) {
        if (options.rate > 0 && column.rate > 0 && column.rate != options.rate) {
            bad_use(path, " states a rate of ", column.rate, " Hz; leave out --rate");
        }
        column.rate = std::max(column.rate, options.rate);
    }
    return reader;
}

const Format &output_format(const std::string &path, bool complex, double rate) {
    const Format *format = format_of(path);
    if (format == nullptr || format->create == nullptr) {
        bad_use("the extension of ", path, " is not one of ", known_extensions(true));
    }
    const SampleType *raw = raw_type_of(path);
    if (raw != nullptr ? raw->complex != complex
                       : complex && format != &npy_format && format != &raw_format) {
        bad_use(path, " cannot hold ", complex ? "complex" : "real", " samples; use .npy or ",
                complex ? ".cf32" : ".f32");
    }
    if (format->needs_rate && rate <= 0) {
        bad_use(path, " needs a sampling rate, and the input states none; pass --rate HZ");
    }
    return *format;
}

} // namespace bss::cli
