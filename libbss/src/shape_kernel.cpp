#include "src/shape_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/shape_kernel.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

template <class Real, bool IsComplex> void add_shapes(const bss_tile &tile, double *sums) {
    using K = ShapeKernel;
    const hn::ScalableTag<Real> d;
    const Index n = IsComplex ? tile.rows / 2 : tile.rows;
    const auto *weights = static_cast<const Real *>(tile.weights);
    for (Index i = 0; i < n; ++i, sums += K::sums_per_output) {
        const Real *y = static_cast<const Real *>(tile.data) + i * tile.stride;
        hn::Vec<decltype(d)> totals[K::sums_per_output];
        BSS_UNROLL for (auto &sum : totals) { sum = hn::Zero(d); }
        const auto add = [&](Index which, auto a, auto b)
                             HWY_ATTR { totals[which] = hn::MulAdd(a, b, totals[which]); };
        for (Index t = 0; t < tile.length; t += hn::Lanes(d)) {
            const auto weight = hn::Load(d, weights + t);
            const auto re = hn::Load(d, y + t);
            const auto im = IsComplex ? hn::Load(d, y + n * tile.stride + t) : hn::Zero(d);
            const auto power = IsComplex ? hn::MulAdd(im, im, hn::Mul(re, re)) : hn::Mul(re, re);
            const auto weighted = hn::Mul(weight, power);
            totals[K::second] = hn::Add(totals[K::second], weighted);
            add(K::fourth, weighted, power);
            add(K::sixth, weighted, hn::Mul(power, power));
            add(K::third_real, weighted, re);
            if constexpr (IsComplex) {
                add(K::third_imag, weighted, im);
                add(K::square_real, weight, hn::NegMulAdd(im, im, hn::Mul(re, re)));
                add(K::square_imag, hn::Mul(weight, re), hn::Add(im, im));
            }
        }
        BSS_UNROLL for (Index k = 0; k < (IsComplex ? K::sums_per_output : K::third_imag); ++k) {
            sums[k] += total(d, totals[k]);
        }
        if constexpr (!IsComplex) {
            sums[K::square_real] = sums[K::second];
        }
    }
}

void add_shapes_of(const ShapeKernel &kernel, const bss_tile &tile, double *sums) {
    if (kernel.in_floats) {
        (kernel.is_complex ? add_shapes<float, true> : add_shapes<float, false>)(tile, sums);
    } else {
        (kernel.is_complex ? add_shapes<double, true> : add_shapes<double, false>)(tile, sums);
    }
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(add_shapes_of);

void ShapeKernel::run(void *kernel, const bss_tile *tile, double *sums) {
    BSS_DISPATCH(add_shapes_of)(*static_cast<const ShapeKernel *>(kernel), *tile, sums);
}

} // namespace bss
#endif
