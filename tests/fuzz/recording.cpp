// Reads arbitrary bytes in the format BSS_FUZZED_FORMAT. A refusal is fine; but what is accepted
// must be readable to its end, with the same numbers however the rows are cut into blocks.
#include "channels.hpp"
#include "formats/formats.hpp"

#include <sys/mman.h>

using namespace bss::cli;

namespace {

std::unique_ptr<Reader> accepted(const std::uint8_t *bytes, std::size_t size, Selection &channels) {
    File file(memfd_create("input", 0), "input");
    file.write(bytes, Index(size));
    try {
        auto reader = BSS_FUZZED_FORMAT.open(std::move(file), {});
        channels = choose_channels(*reader, "");
        return reader;
    } catch (const Failure &) {
        return nullptr;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *bytes, std::size_t size) {
    Selection channels;
    const auto reader = accepted(bytes, size, channels);
    if (!reader) {
        return 0;
    }
    const Index rows = reader->columns[channels.front()].rows, first = rows / 3;
    Block whole, tail;
    reader->read(0, rows, channels, whole);
    reader->read(first, rows - first, channels, tail);
    const Index tail_bytes = tail.rows * tail.width() * (tail.single() ? 4 : 8);
    if (std::memcmp(whole.view(first, tail.rows).data, tail.view().data, tail_bytes) != 0) {
        std::abort();
    }
    return 0;
}
