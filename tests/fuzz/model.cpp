// Any text is refused, or is a model that is written and read back unchanged.
#include "src/model_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
    std::string written;
    try {
        written = bss::model_to_json(bss::model_from_json({data, size}));
    } catch (const bss::Error &) {
        return 0;
    }
    if (bss::model_to_json(bss::model_from_json(written)) != written) {
        std::abort();
    }
    return 0;
}
