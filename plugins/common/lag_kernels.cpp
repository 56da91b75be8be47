#include "common/lag_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/lag_kernels.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

using Tag = hn::ScalableTag<double>;
constexpr Index lanes = hn::MaxLanes(Tag());

double lagged_weights(const double *w, Index lag, Index length, double *out) {
    const Tag d;
    auto sum = Zero(d);
    for (Index t = 0; t < length; t += lanes) {
        const auto smaller = Min(LoadU(d, w + t), LoadU(d, w + t - lag));
        StoreU(smaller, d, out + t);
        sum = Add(sum, smaller);
    }
    return total(d, sum);
}

// Takes Group lags at a time, whose sums overlap in the pipeline, then what is left.
template <Index Group>
HWY_INLINE void add_lag_groups(const double *a, const double *b, Index lags, Index length,
                               double *sums) {
    const Tag d;
    for (; lags >= Group; lags -= Group, b -= Group, sums += Group) {
        hn::Vec<Tag> dots[Group];
        BSS_UNROLL for (Index k = 0; k < Group; ++k) { dots[k] = Zero(d); }
        for (Index t = 0; t < length; t += lanes) {
            const auto now = LoadU(d, a + t);
            BSS_UNROLL for (Index k = 0; k < Group; ++k) {
                dots[k] = MulAdd(now, LoadU(d, b + t - k), dots[k]);
            }
        }
        BSS_UNROLL for (Index k = 0; k < Group; ++k) { sums[k] += total(d, dots[k]); }
    }
    if constexpr (Group > 1) {
        add_lag_groups<Group / 2>(a, b, lags, length, sums);
    }
}

// The default orders, 8 and 12, make groups of 9 and of 9 + 4.
void add_lagged_dots(const double *a, const double *b, Index lags, Index length, double *sums) {
    add_lag_groups<9>(a, b, lags, length, sums);
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(lagged_weights);
HWY_EXPORT(add_lagged_dots);

double lagged_weights(const double *w, Index lag, Index length, double *out) {
    return BSS_DISPATCH(lagged_weights)(w, lag, length, out);
}

void add_lagged_dots(const double *a, const double *b, Index lags, Index length, double *sums) {
    BSS_DISPATCH(add_lagged_dots)(a, b, lags, length, sums);
}

} // namespace bss
#endif
