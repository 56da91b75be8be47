#include "numerics/aligned.hpp"

#include <sys/mman.h>

namespace bss {

void AlignedBytes::reserve(Index bytes) {
    if (bytes <= capacity_) {
        return;
    }
    // Faulting in small pages would cost more than the pass that fills them.
    constexpr Index huge_page = 2 << 20;
    const bool huge = bytes >= 2 * huge_page;
    const Index alignment = huge ? huge_page : cache_line;

    *this = {};
    std::size_t space = bytes + alignment;
    block_.reset(::operator new(space));
    start_ = block_.get();
    std::align(alignment, bytes, start_, space);
    capacity_ = bytes;
    if (huge) {
        madvise(start_, bytes, MADV_HUGEPAGE);
    }
}

} // namespace bss
