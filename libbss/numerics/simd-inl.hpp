// What kernel files share. Highway includes it once for each target, hence the guard that toggles.
#if defined(BSS_NUMERICS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BSS_NUMERICS_SIMD_INL
#undef BSS_NUMERICS_SIMD_INL
#else
#define BSS_NUMERICS_SIMD_INL
#endif

#include <hwy/highway.h>

#include "numerics/dispatch.hpp"

#include <cstdint>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The sum of the lanes.
template <class D> HWY_INLINE double total(D d, hn::Vec<D> values) {
    return hn::GetLane(hn::SumOfLanes(d, values));
}

// Numbers of the vector's own type stay as they are, and narrower ones become doubles.
template <class T, class D> HWY_INLINE hn::Vec<D> widen(D d, hn::Vec<hn::Rebind<T, D>> values) {
    if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
        return values;
    } else if constexpr (sizeof(T) == 4) {
        return hn::PromoteTo(d, values);
    } else {
        return hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<std::int32_t, D>(), values));
    }
}

template <class D, class T> HWY_INLINE hn::Vec<D> load_as(D d, const T *from) {
    return widen<T>(d, hn::LoadU(hn::Rebind<T, D>(), from));
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
