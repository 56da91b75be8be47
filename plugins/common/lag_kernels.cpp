#include "common/lag_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/lag_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "numerics/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Lanes8 = hn::CappedTag<double, 8>;

// Runs sum = add(t, sum) over a row, on four chains so that the additions overlap.
template <class Add> HWY_INLINE double sum_over(Index length, Add add) {
    const Lanes8 d;
    const auto lanes = static_cast<Index>(Lanes(d));
    auto a = Zero(d), b = Zero(d), c = Zero(d), e = Zero(d);
    for (Index t = 0; t < length; t += 4 * lanes) {
        a = add(t, a);
        b = add(t + lanes, b);
        c = add(t + 2 * lanes, c);
        e = add(t + 3 * lanes, e);
    }
    return GetLane(SumOfLanes(d, hn::Add(hn::Add(a, b), hn::Add(c, e))));
}

double lagged_weights(const double *w, Index lag, Index length, double *out) {
    const Lanes8 d;
    return sum_over(length, [=](Index t, auto sum) HWY_ATTR {
        const auto smaller = Min(LoadU(d, w + t), LoadU(d, w + t - lag));
        StoreU(smaller, d, out + t);
        return Add(sum, smaller);
    });
}

double weighted_dot(const double *w, const double *a, const double *b, Index length) {
    const Lanes8 d;
    return sum_over(length, [=](Index t, auto sum) HWY_ATTR {
        return MulAdd(Mul(LoadU(d, w + t), LoadU(d, a + t)), LoadU(d, b + t), sum);
    });
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(lagged_weights);
HWY_EXPORT(weighted_dot);

double lagged_weights(const double *w, Index lag, Index length, double *out) {
    return BSS_DISPATCH(lagged_weights)(w, lag, length, out);
}

double weighted_dot(const double *w, const double *a, const double *b, Index length) {
    return BSS_DISPATCH(weighted_dot)(w, a, b, length);
}

} // namespace bss
#endif
