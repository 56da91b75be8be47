// Chooses among the SIMD targets of a kernel file. Those include it through simd-inl.hpp.
#pragma once

#include <cstddef>

namespace bss {

// The place in Highway's dispatch tables of the best target that the processor runs and BSS_SIMD
// allows. Highway's own choice is process-wide, so it is left alone.
std::size_t simd_index();

// Whether that target is AVX-512.
bool has_widest_vectors();

} // namespace bss

#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
#define BSS_DISPATCH(function) HWY_STATIC_DISPATCH(function)
#else
#define BSS_DISPATCH(function) (*HWY_DISPATCH_TABLE(function)[::bss::simd_index()])
#endif

// For loops over registers, which must unroll for their arrays of vectors to stay out of memory.
#define BSS_UNROLL _Pragma("GCC unroll 32")
