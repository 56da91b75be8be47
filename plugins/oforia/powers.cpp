#include "oforia/powers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oforia/powers.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

void add_powers(const double *y, const double *weights, Index length, double *cube, double *sums) {
    const hn::CappedTag<double, 8> d;
    const auto lanes = static_cast<Index>(Lanes(d));
    auto thirds = Zero(d);
    auto sixths = Zero(d);
    auto scatters = Zero(d);
    double batch_scatters = 0;
    for (Index start = 0; start < length; start += batch_length) {
        auto batch = Zero(d);
        for (Index t = start; t < start + batch_length; t += lanes) {
            const auto value = LoadU(d, y + t);
            const auto weight = LoadU(d, weights + t);
            const auto squared = Mul(value, value);
            const auto cubed = Mul(squared, value);
            const auto weighted = Mul(weight, cubed);
            const auto excess = MulSub(weight, squared, weight);
            StoreU(weighted, d, cube + t);
            thirds = Add(thirds, weighted);
            sixths = MulAdd(weighted, cubed, sixths);
            scatters = MulAdd(excess, excess, scatters);
            batch = Add(batch, excess);
        }
        const double batch_total = total(d, batch);
        batch_scatters += batch_total * batch_total;
    }
    sums[third] += total(d, thirds);
    sums[sixth] += total(d, sixths);
    sums[scatter] += total(d, scatters);
    sums[batch_scatter] += batch_scatters;
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(add_powers);

void add_powers(const double *y, const double *weights, Index length, double *cube, double *sums) {
    BSS_DISPATCH(add_powers)(y, weights, length, cube, sums);
}

} // namespace bss
#endif
