// Parses arbitrary lists of channels and components. What is accepted must survive a round trip.
#include "channels.hpp"

using namespace bss::cli;

namespace {

struct NamedColumns : Reader {
    NamedColumns() {
        for (const char *name : {"Fp1.", "Fp2", "Fp2", "a,b", "3", "", "1-2", "\xb5V"}) {
            columns.emplace_back().name = name;
            columns.back().rows = 1;
        }
    }
    void read(Index, Index, const Selection &, Block &) override {}
};

template <class Parse> void round_trip(const std::string &list, const Parse &parse) {
    std::vector<Index> indices;
    try {
        indices = parse(list);
    } catch (const Failure &) {
        return;
    }
    if (parse(as_ranges(indices)) != indices) {
        std::abort();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *bytes, std::size_t size) {
    static const NamedColumns reader;
    const std::string list(bytes, bytes + size);
    round_trip(list, [](const std::string &text) { return choose_channels(reader, text); });
    round_trip(list, [](const std::string &text) { return parse_components(text, 20); });
    return 0;
}
