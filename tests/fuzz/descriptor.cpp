// Any text is refused, or has a canonical form that parses to the same steps.
#include "src/descriptor.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
    std::vector<bss::Step> steps;
    try {
        steps = bss::parse_descriptor(std::string(data, size).c_str());
    } catch (const bss::Error &) {
        return 0;
    }
    for (const bss::Step &step : steps) {
        const bss::Step again = bss::parse_descriptor(step.text.c_str()).at(0);
        const auto same = [](const bss::Value &a, const bss::Value &b) {
            return a.word == b.word && a.numbers == b.numbers;
        };
        if (again.text != step.text || !std::ranges::equal(again.values, step.values, same)) {
            std::abort();
        }
    }
    return 0;
}
