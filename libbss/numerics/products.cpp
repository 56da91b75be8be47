#include "numerics/products.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "numerics/products.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

// Blocks of accumulators that fill the registers: 32 of them on AVX-512 and NEON, else 16.
constexpr bool many_registers = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM;
constexpr Index multiply_rows = 6;
constexpr Index multiply_vectors = many_registers ? 4 : 2;
constexpr Index product_rows = many_registers ? 6 : 3;
constexpr Index product_cols = 4;

template <class Real> constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<Real>());

template <class Real> struct Product {
    Rows<const Real> a;
    Rows<const Real> x;
    Rows<Real> out;
    Bias<Real> bias;
};

// R rows from `row` on, at V vectors of N lanes from column t on. The last vector starts at `last`.
template <Index R, Index V, Index N, class Real>
HWY_INLINE void multiply_block(const Product<Real> &p, Index row, Index t, Index last) {
    const hn::CappedTag<Real, N> d;
    const auto column = [&](Index v) { return v + 1 < V ? t + v * N : last; };
    hn::Vec<decltype(d)> sums[R * V];
    BSS_UNROLL for (Index s = 0; s < R * V; ++s) {
        sums[s] = p.bias.of_row != nullptr      ? hn::Set(d, p.bias.of_row[row + s / V])
                  : p.bias.of_column != nullptr ? hn::LoadU(d, p.bias.of_column + column(s % V))
                                                : hn::Zero(d);
    }
    for (Index k = 0; k < p.x.count; ++k) {
        hn::Vec<decltype(d)> samples[V];
        BSS_UNROLL for (Index v = 0; v < V; ++v) { samples[v] = hn::LoadU(d, p.x[k] + column(v)); }
        BSS_UNROLL for (Index r = 0; r < R; ++r) {
            const auto factor = hn::Set(d, p.a[row + r][k]);
            BSS_UNROLL for (Index v = 0; v < V; ++v) {
                sums[r * V + v] = hn::MulAdd(factor, samples[v], sums[r * V + v]);
            }
        }
    }
    BSS_UNROLL for (Index s = 0; s < R * V; ++s) {
        hn::StoreU(sums[s], d, p.out[row + s / V] + column(s % V));
    }
}

// One strip, for the rows from `row` on: in blocks of R, then what is left.
template <Index R, Index V, Index N, class Real>
HWY_INLINE void multiply_strip(const Product<Real> &p, Index row, Index t, Index last) {
    for (; row + R <= p.a.count; row += R) {
        multiply_block<R, V, N>(p, row, t, last);
    }
    if constexpr (R > 1) {
        multiply_strip<(R > 2 ? R - 2 : 1), V, N>(p, row, t, last);
    }
}

// Strips of V vectors from column t on, then narrower ones. A last vector that would pass the end
// overlaps the one before it instead.
template <Index V, Index N, class Real>
HWY_NOINLINE void multiply_strips(const Product<Real> p, Index t, Index length) {
    for (; t + (V - 1) * N < length && N <= length; t += V * N) {
        multiply_strip<multiply_rows, V, N>(p, 0, t, std::min(t + (V - 1) * N, length - N));
    }
    if constexpr (V > 1 || N > 1) {
        if (t < length) {
            multiply_strips<(V > 1 ? V - 1 : std::min<Index>(N / 2, 2)), (V > 1 ? N : N / 2)>(
                p, t, length);
        }
    }
}

template <class Real>
void multiply_rows_by(Rows<const Real> a, Rows<const Real> x, Index length, Rows<Real> out,
                      Bias<Real> bias) {
    multiply_strips<multiply_vectors, lanes<Real>>(Product<Real>{a, x, out, bias}, 0, length);
}

// Adds up the lanes of each of Count vectors, and packs the totals into the first few, in order.
// Each step halves both the vectors and the partial sums, so it costs three operations for a total.
template <Index Count, Index Partials, class D, class V> HWY_INLINE void fold_lanes(D d, V *sums) {
    if constexpr (Partials > 1) {
        BSS_UNROLL for (Index s = 0; s < Count; s += 2) {
            const V high = sums[std::min(s + 1, Count - 1)];
            sums[s / 2] = hn::Add(ConcatEven(d, high, sums[s]), ConcatOdd(d, high, sums[s]));
        }
        fold_lanes<(Count + 1) / 2, Partials / 2>(d, sums);
    }
}

template <Index R, Index C, class Real>
HWY_INLINE void product_block(Rows<const Real> a, Rows<const Real> b, Index length,
                              Rows<double> out) {
    const hn::ScalableTag<Real> d;
    hn::Vec<decltype(d)> sums[R * C];
    BSS_UNROLL for (Index s = 0; s < R * C; ++s) { sums[s] = hn::Zero(d); }
    BSS_UNROLL for (Index r = 0; r < R; ++r) { hwy::Prefetch(out[r] + 2 * C); }
    for (Index t = 0; t < length; t += lanes<Real>) {
        hn::Vec<decltype(d)> right[C];
        BSS_UNROLL for (Index c = 0; c < C; ++c) { right[c] = hn::LoadU(d, b[c] + t); }
        BSS_UNROLL for (Index r = 0; r < R; ++r) {
            const auto left = hn::LoadU(d, a[r] + t);
            BSS_UNROLL for (Index c = 0; c < C; ++c) {
                sums[r * C + c] = hn::MulAdd(left, right[c], sums[r * C + c]);
            }
        }
    }
    fold_lanes<R * C, lanes<Real>>(d, sums);
    HWY_ALIGN Real totals[R * C + lanes<Real>];
    BSS_UNROLL for (Index s = 0; s < R * C; s += lanes<Real>) {
        hn::Store(sums[s / lanes<Real>], d, totals + s);
    }
    const hn::CappedTag<double, C> wide;
    BSS_UNROLL for (Index s = 0; s < R * C; s += hn::MaxLanes(wide)) {
        double *at = out[s / C] + s % C;
        hn::StoreU(hn::Add(hn::LoadU(wide, at), load_as(wide, totals + s)), wide, at);
    }
}

// R rows of a, which stay in the first-level cache, against all of b.
template <Index R, Index C, class Real>
HWY_INLINE void product_band(Rows<const Real> a, Rows<const Real> b, Index length, Rows<double> out,
                             Index first) {
    for (; first + C <= b.count; first += C) {
        product_block<R, C>(a, b.slice(first, C), length, out.shifted(first));
    }
    if constexpr (C > 1) {
        product_band<R, C / 2>(a, b, length, out, first);
    }
}

template <Index R, class Real>
HWY_INLINE void product_bands(Rows<const Real> a, Rows<const Real> b, Index length,
                              Rows<double> sums, Part part, Index first) {
    for (; first + R <= a.count; first += R) {
        const Index cols = part == Part::lower ? std::min(first + R, b.count) : b.count;
        product_band<R, product_cols>(a.slice(first, R), b.slice(0, cols), length,
                                      sums.slice(first, R), 0);
    }
    if constexpr (R > 1) {
        product_bands<(R > 3 ? R - 2 : R - 1)>(a, b, length, sums, part, first);
    }
}

template <class Real>
void add_row_products(Rows<const Real> a, Rows<const Real> b, Index length, Rows<double> sums,
                      Part part) {
    constexpr Index stretch = 4096 / sizeof(Real);
    for (Index t = 0; t < length; t += stretch) {
        product_bands<product_rows>(a.shifted(t), b.shifted(t), std::min(stretch, length - t), sums,
                                    part, 0);
    }
}

template <class Real, bool Subtract>
void combine_elements(const Real *a, const Real *b, Index length, Real *out) {
    const hn::ScalableTag<Real> d;
    for (Index t = 0; t < length; t += lanes<Real>) {
        const auto left = hn::LoadU(d, a + t);
        const auto right = hn::LoadU(d, b + t);
        hn::StoreU(Subtract ? hn::Sub(left, right) : hn::Mul(left, right), d, out + t);
    }
}

// Highway's dispatch tables hold functions, not templates.
constexpr auto &multiply_f32 = multiply_rows_by<float>;
constexpr auto &multiply_f64 = multiply_rows_by<double>;
constexpr auto &add_products_f32 = add_row_products<float>;
constexpr auto &add_products_f64 = add_row_products<double>;
constexpr auto &multiply_elements_f32 = combine_elements<float, false>;
constexpr auto &multiply_elements_f64 = combine_elements<double, false>;
constexpr auto &subtract_elements_f32 = combine_elements<float, true>;
constexpr auto &subtract_elements_f64 = combine_elements<double, true>;

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(multiply_f32);
HWY_EXPORT(multiply_f64);
HWY_EXPORT(add_products_f32);
HWY_EXPORT(add_products_f64);
HWY_EXPORT(multiply_elements_f32);
HWY_EXPORT(multiply_elements_f64);
HWY_EXPORT(subtract_elements_f32);
HWY_EXPORT(subtract_elements_f64);

void multiply(Rows<const float> a, Rows<const float> x, Index length, Rows<float> out,
              Bias<float> bias) {
    BSS_DISPATCH(multiply_f32)(a, x, length, out, bias);
}

void multiply(Rows<const double> a, Rows<const double> x, Index length, Rows<double> out,
              Bias<double> bias) {
    BSS_DISPATCH(multiply_f64)(a, x, length, out, bias);
}

void add_products(Rows<const float> a, Rows<const float> b, Index length, Rows<double> sums,
                  Part part) {
    BSS_DISPATCH(add_products_f32)(a, b, length, sums, part);
}

void add_products(Rows<const double> a, Rows<const double> b, Index length, Rows<double> sums,
                  Part part) {
    BSS_DISPATCH(add_products_f64)(a, b, length, sums, part);
}

void multiply_elements(const float *a, const float *b, Index length, float *out) {
    BSS_DISPATCH(multiply_elements_f32)(a, b, length, out);
}

void multiply_elements(const double *a, const double *b, Index length, double *out) {
    BSS_DISPATCH(multiply_elements_f64)(a, b, length, out);
}

void subtract_elements(const float *a, const float *b, Index length, float *out) {
    BSS_DISPATCH(subtract_elements_f32)(a, b, length, out);
}

void subtract_elements(const double *a, const double *b, Index length, double *out) {
    BSS_DISPATCH(subtract_elements_f64)(a, b, length, out);
}

} // namespace bss
#endif
