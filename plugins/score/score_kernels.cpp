#include "score/score_function.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "score/score_kernels.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, 16>;
using Pack = hn::Vec<Floats>;

HWY_INLINE Pack all(double value) { return hn::Set(Floats(), static_cast<float>(value)); }

// Any function of y is a valid score, so the 12 or 14 bits of x86 do. Other estimates have 8.
HWY_INLINE Pack rough_inverse_root(Pack x) {
    const Pack estimate = hn::ApproximateReciprocalSqrt(x);
    if constexpr (HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128) {
        return estimate;
    }
    return hn::Mul(estimate,
                   hn::NegMulAdd(hn::Mul(x, all(0.5)), hn::Mul(estimate, estimate), all(1.5)));
}

double mute_idle_columns(Rows<const float> y, const float *weights, Index length, float least,
                         float *muted) {
    const Floats d;
    Pack kept = hn::Zero(d);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Index neighbour = t > 0 ? t - 1 : 1;
        Pack power = hn::Zero(d);
        Pack change = hn::Zero(d);
        for (Index i = 0; i < y.count; ++i) {
            const Pack value = hn::LoadU(d, y[i] + t);
            power = hn::MulAdd(value, value, power);
            change = hn::Add(change, hn::Abs(hn::Sub(value, hn::LoadU(d, y[i] + neighbour))));
        }
        // Not quite to zero, so that a silent subsample still has a histogram.
        const auto idle = hn::Or(hn::Lt(power, all(least)), hn::Eq(change, hn::Zero(d)));
        const Pack factor = hn::IfThenElse(idle, all(1e-6), all(1));
        const Pack weight = hn::Mul(hn::LoadU(d, weights + t), factor);
        hn::StoreU(weight, d, muted + t);
        kept = hn::Add(kept, weight);
    }
    return total(d, kept);
}

void histogram_row(const Grid &grid, const float *y, const float *weights, Index length,
                   double *histogram) {
    const Floats d;
    const hn::RebindToSigned<Floats> integers;
    const Pack centre = all(grid.centre);
    const Pack knee = all(2 * grid.scale);
    const Pack middle = all(Grid::bins / 2.0);
    const auto last = hn::Set(integers, Grid::bins - 1);
    HWY_ALIGN std::array<std::int32_t, 256> bins;
    for (Index start = 0; start < length; start += std::ssize(bins)) {
        const Index count = std::min<Index>(std::ssize(bins), length - start);
        for (Index t = 0; t < count; t += hn::Lanes(d)) {
            const Pack z = hn::Sub(hn::LoadU(d, y + start + t), centre);
            const Pack place = hn::MulAdd(hn::Div(z, hn::Add(hn::Abs(z), knee)), middle, middle);
            const auto bin = hn::Max(hn::ConvertTo(integers, place), hn::Zero(integers));
            hn::Store(hn::Min(bin, last), integers, bins.data() + t);
        }
        HWY_UNROLL(4)
        for (Index t = 0; t < count; ++t) {
            histogram[bins[t]] += weights[start + t];
        }
    }
}

template <Index terms>
double score_row_of(const ScoreFunction &score, const float *y, const float *weights, Index length,
                    float *values) {
    const Floats d;
    // In floats and on the stack, where the stores below cannot alias them.
    std::array<float, terms> centres;
    std::array<float, terms> squared_widths;
    std::array<float, terms> factors;
    for (Index k = 0; k < terms; ++k) {
        centres[k] = static_cast<float>(score.signs[k].centre);
        squared_widths[k] = static_cast<float>(score.signs[k].width * score.signs[k].width);
        factors[k] = static_cast<float>(score.weights[k]);
    }
    const Pack constant = all(score.constant);
    const Pack linear = all(score.linear - 1);
    const Pack half_linear = all((score.linear - 1) / 2);
    const Pack lowest = all(score.lowest);
    const Pack highest = all(score.highest);
    Pack losses = hn::Zero(d);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Pack value = hn::LoadU(d, y + t);
        const Pack clamped = hn::Min(hn::Max(value, lowest), highest);
        const Pack inner = hn::MulAdd(linear, clamped, constant);
        Pack sum = hn::Add(inner, value);
        Pack integral = hn::NegMulAdd(hn::Mul(half_linear, clamped), clamped,
                                      hn::Mul(hn::MulAdd(all(0.5), value, inner), value));
        HWY_UNROLL(6)
        for (Index k = 0; k < terms; ++k) {
            const Pack u = hn::Sub(value, hn::Set(d, centres[k]));
            const Pack radicand = hn::MulAdd(u, u, hn::Set(d, squared_widths[k]));
            const Pack factor = hn::Mul(hn::Set(d, factors[k]), rough_inverse_root(radicand));
            sum = hn::MulAdd(factor, u, sum);
            integral = hn::MulAdd(factor, radicand, integral);
        }
        const Pack weight = hn::LoadU(d, weights + t);
        hn::StoreU(hn::Mul(sum, weight), d, values + t);
        losses = hn::MulAdd(integral, weight, losses);
    }
    return total(d, losses);
}

double score_row(const ScoreFunction &score, const float *y, const float *weights, Index length,
                 float *values) {
    constexpr std::array rows{score_row_of<1>, score_row_of<2>, score_row_of<3>,
                              score_row_of<4>, score_row_of<5>, score_row_of<6>};
    static_assert(rows.size() == ScoreFunction::most_terms);
    return rows[std::max<Index>(score.terms, 1) - 1](score, y, weights, length, values);
}

void secant_row(const Grid &grid, const float *y, const float *values, Index length,
                float *secants) {
    const Floats d;
    const Pack centre = all(grid.centre);
    const Pack rounding = all(1e-4 * grid.scale * grid.scale);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Pack u = hn::Sub(hn::LoadU(d, y + t), centre);
        const Pack root = rough_inverse_root(hn::MulAdd(u, u, rounding));
        hn::StoreU(hn::Mul(hn::Abs(hn::LoadU(d, values + t)), root), d, secants + t);
    }
}

void soft_sign_row(SoftSign sign, const float *y, const float *weights, Index length, float *values,
                   float *slopes) {
    const Floats d;
    const Pack centre = all(sign.centre);
    const Pack squared_width = all(sign.width * sign.width);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Pack u = hn::Sub(hn::LoadU(d, y + t), centre);
        const Pack root = hn::Div(all(1), hn::Sqrt(hn::MulAdd(u, u, squared_width)));
        const Pack weighted = hn::Mul(root, hn::LoadU(d, weights + t));
        hn::StoreU(hn::Mul(weighted, u), d, values + t);
        hn::StoreU(hn::Mul(hn::Mul(weighted, root), hn::Mul(root, squared_width)), d, slopes + t);
    }
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(mute_idle_columns);
HWY_EXPORT(histogram_row);
HWY_EXPORT(score_row);
HWY_EXPORT(secant_row);
HWY_EXPORT(soft_sign_row);

double mute_columns(Rows<const float> y, const float *weights, Index length, float least,
                    float *muted) {
    return BSS_DISPATCH(mute_idle_columns)(y, weights, length, least, muted);
}

void add_to_histogram(const Grid &grid, const float *y, const float *weights, Index length,
                      double *histogram) {
    BSS_DISPATCH(histogram_row)(grid, y, weights, length, histogram);
}

double apply_score(const ScoreFunction &score, const float *y, const float *weights, Index length,
                   float *values) {
    return BSS_DISPATCH(score_row)(score, y, weights, length, values);
}

void take_secants(const Grid &grid, const float *y, const float *values, Index length,
                  float *secants) {
    BSS_DISPATCH(secant_row)(grid, y, values, length, secants);
}

void tabulate(SoftSign sign, const float *y, const float *weights, Index length, float *values,
              float *slopes) {
    BSS_DISPATCH(soft_sign_row)(sign, y, weights, length, values, slopes);
}

} // namespace bss
#endif
