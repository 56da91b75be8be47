#include "jade/row_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jade/row_kernels.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

template <Index N> void mix_n(const std::array<double *, 4> rows, const Square &mix, Index length) {
    const hn::ScalableTag<double> d;
    hn::Vec<decltype(d)> factors[N * N];
    BSS_UNROLL for (Index k = 0; k < N * N; ++k) { factors[k] = hn::Set(d, mix[k / N][k % N]); }
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        hn::Vec<decltype(d)> old[N];
        BSS_UNROLL for (Index j = 0; j < N; ++j) { old[j] = hn::LoadU(d, rows[j] + t); }
        BSS_UNROLL for (Index i = 0; i < N; ++i) {
            auto sum = hn::Mul(factors[i * N], old[0]);
            BSS_UNROLL for (Index j = 1; j < N; ++j) {
                sum = hn::MulAdd(factors[i * N + j], old[j], sum);
            }
            hn::StoreU(sum, d, rows[i] + t);
        }
    }
}

template <Index N> Square products_n(const std::array<double *, 4> &rows, Index length) {
    const hn::ScalableTag<double> d;
    hn::Vec<decltype(d)> sums[N * N];
    BSS_UNROLL for (auto &sum : sums) { sum = hn::Zero(d); }
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        hn::Vec<decltype(d)> values[N];
        BSS_UNROLL for (Index j = 0; j < N; ++j) { values[j] = hn::LoadU(d, rows[j] + t); }
        values[0] = hn::Sub(values[0], hn::LoadU(d, rows[N] + t));
        BSS_UNROLL for (Index k = 0; k < N * N; ++k) {
            sums[k] = hn::MulAdd(values[k / N], values[k % N], sums[k]);
        }
    }
    Square products{};
    BSS_UNROLL for (Index k = 0; k < N * N; ++k) { products[k / N][k % N] = total(d, sums[k]); }
    return products;
}

void mix_few(const FewRows &few, const Square &mix, Index length) {
    (few.count == 2 ? mix_n<2> : few.count == 3 ? mix_n<3> : mix_n<4>)(few.rows, mix, length);
}

Square products_of_few(const FewRows &few, Index length) {
    return (few.count == 3 ? products_n<2> : products_n<3>)(few.rows, length);
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(mix_few);
HWY_EXPORT(products_of_few);

void mix_rows(const FewRows &rows, const Square &mix, Index length) {
    BSS_DISPATCH(mix_few)(rows, mix, length);
}

Square difference_products(const FewRows &rows, Index length) {
    return BSS_DISPATCH(products_of_few)(rows, length);
}

} // namespace bss
#endif
