#include "streams/gradient_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "streams/gradient_kernel.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

template <Index Rank>
void update_by_rank(Rows<double> rows, double keep, Rows<const double> along,
                    Rows<const double> towards, Index length) {
    const hn::CappedTag<double, 8> d;
    for (Index k = 0; k < rows.count; ++k) {
        hn::Vec<decltype(d)> dots[Rank];
        BSS_UNROLL for (auto &dot : dots) { dot = hn::Zero(d); }
        for (Index i = 0; i < length; i += hn::Lanes(d)) {
            BSS_UNROLL for (Index r = 0; r < Rank; ++r) {
                dots[r] =
                    hn::MulAdd(hn::LoadU(d, rows[k] + i), hn::LoadU(d, along[r] + i), dots[r]);
            }
        }
        BSS_UNROLL for (auto &dot : dots) { dot = hn::SumOfLanes(d, dot); }
        for (Index i = 0; i < length; i += hn::Lanes(d)) {
            auto sum = hn::Mul(hn::Set(d, keep), hn::LoadU(d, rows[k] + i));
            BSS_UNROLL for (Index r = 0; r < Rank; ++r) {
                sum = hn::MulAdd(dots[r], hn::LoadU(d, towards[r] + i), sum);
            }
            hn::StoreU(sum, d, rows[k] + i);
        }
    }
}

void update_any(Rows<double> rows, double keep, Rows<const double> along,
                Rows<const double> towards, Index length) {
    (along.count == 2 ? update_by_rank<2> : update_by_rank<4>)(rows, keep, along, towards, length);
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(update_any);

void streams::update_rows(Rows<double> rows, double keep, Rows<const double> along,
                          Rows<const double> towards, Index length) {
    BSS_DISPATCH(update_any)(rows, keep, along, towards, length);
}

} // namespace bss
#endif
