// Readers for the few public recordings whose layout the tests know.
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

#include "support/support.hpp"

namespace bss::test {
namespace {

std::string contents(const std::string &path) {
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

template <class T> double element(const std::string &bytes, Index offset, Index index) {
    T value;
    std::memcpy(&value, &bytes.at(offset + index * sizeof value), sizeof value);
    return value;
}

} // namespace

std::string data_path(const char *relative) {
    const char *folder = std::getenv("BSS_DATA_DIR");
    std::array<char, 4096> path{};
    std::snprintf(path.data(), path.size(), "%s/%s", folder != nullptr ? folder : "../shared",
                  relative);
    if (access(path.data(), R_OK) != 0) {
        print_message("%s is missing; set BSS_DATA_DIR to the folder of public recordings\n",
                      path.data());
        assert_null(std::getenv("CI"));
        skip();
    }
    return path.data();
}

Matrix<> read_table(const std::string &path) {
    const std::string lines = contents(path);
    std::istringstream stream(lines);
    const Vector values(std::istream_iterator<double>(stream), {});
    const Index rows = std::ranges::count(lines, '\n');
    return {rows, std::ssize(values) / rows, values.data()};
}

Matrix<> foetal_ecg() {
    return adjoint(columns(read_table(data_path("data/ecg/foetal_ecg.dat")), 1, 8));
}

Matrix<> eeglab_data() {
    const std::string bytes = contents(data_path("data/eeg/eeglab_data.fdt"));
    return Matrix<>::from(32, std::ssize(bytes) / 128,
                          [&](Index i, Index t) { return element<float>(bytes, 0, 32 * t + i); });
}

Matrix<> physionet_eeg(const char *name) {
    std::array<char, 64> relative{};
    std::snprintf(relative.data(), relative.size(), "data/eeg/%s.edf", name);
    const std::string bytes = contents(data_path(relative.data()));
    // Records of one second: 160 samples of each channel in microvolts, then annotations.
    const Index header = 256 * 66;
    const Index records = std::stol(bytes.substr(236, 8));
    const Index record_length = (std::ssize(bytes) - header) / 2 / records;
    return Matrix<>::from(64, 160 * records, [&](Index i, Index t) {
        return element<std::int16_t>(bytes, header, t / 160 * record_length + 160 * i + t % 160);
    });
}

Matrix<> audio_clips() {
    data_path("data/audio");
    constexpr std::array names{"humpback",       "music_brahms", "music_fishin", "music_sugar_plum",
                               "music_vibe_ace", "speech_198",   "speech_3436",  "speech_5703"};
    constexpr Index samples = 300'000;
    Matrix<> clips(names.size(), samples);
    for (Index i = 0; i < clips.rows(); ++i) {
        const std::string bytes =
            contents(data_path(text("data/audio/", names[i], ".wav").c_str()));
        double sum = 0;
        double squares = 0;
        for (Index t = 0; t < samples; ++t) {
            clips(i, t) = element<std::int16_t>(bytes, 44, t);
            sum += clips(i, t) / samples;
            squares += square(clips(i, t)) / samples;
        }
        for (Index t = 0; t < samples; ++t) {
            clips(i, t) = (clips(i, t) - sum) / std::sqrt(squares - square(sum));
        }
    }
    return clips;
}

} // namespace bss::test
