#include <hwy/highway.h>

#include "numerics/dispatch.hpp"

#include <cstdlib>
#include <string_view>

namespace bss {
namespace {

// Better targets have lower bits, so a ceiling is a mask of its own bit and all higher ones.
std::int64_t allowed_targets() {
    const char *setting = secure_getenv("BSS_SIMD");
    const std::string_view ceiling = setting != nullptr ? setting : "";
    return ceiling == "avx2"   ? -HWY_AVX2
           : ceiling == "sse4" ? -HWY_SSE4
           : ceiling == "none" ? HWY_STATIC_TARGET
                               : -1;
}

} // namespace

std::size_t simd_index() {
    static const std::size_t index = [] {
        hwy::ChosenTarget chosen;
        chosen.Update(hwy::SupportedTargets() & allowed_targets());
        return chosen.GetIndex();
    }();
    return index;
}

bool has_widest_vectors() {
    static const bool has = (hwy::SupportedTargets() & allowed_targets() & HWY_AVX3) != 0;
    return has;
}

} // namespace bss
