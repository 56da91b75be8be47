#include "iterative/nonlinearity.hpp"

#include "common/tanh_ratio.hpp"

#include <array>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "iterative/nonlinearity.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, 16>;
using Pack = hn::Vec<Floats>;

// exp(-rate x) for x >= 0, kept clear of the subnormal numbers, which are slow.
template <class D> HWY_INLINE hn::Vec<D> decay(D d, double rate, hn::Vec<D> x) {
    using Real = hn::TFromD<D>;
    const auto constant = [d](double value)
                              HWY_ATTR { return hn::Set(d, static_cast<Real>(value)); };
    x = hn::Min(x, constant(40 / rate));
    if constexpr (std::is_same_v<Real, double>) {
        return hn::Exp(d, hn::Mul(x, constant(-rate)));
    } else {
        // Half the work of a general exponential: 2^(whole + part), where adding `shift` rounds to
        // a whole number in the low bits, and a minimax polynomial gives 2^part within 1e-7.
        const auto shift = constant(3 << 22);
        const auto slope = constant(-rate * std::numbers::log2e);
        const auto whole = hn::MulAdd(x, slope, shift);
        const auto part = hn::MulAdd(x, slope, hn::Sub(shift, whole));
        auto power = constant(0.00132647333);
        for (const double coefficient :
             {0.00967151264, 0.0555073372, 0.240222421, 0.693146978, 1.0}) {
            power = hn::MulAdd(power, part, constant(coefficient));
        }
        const hn::RebindToUnsigned<D> bits;
        return hn::BitCast(
            d, hn::Add(hn::BitCast(bits, power), hn::ShiftLeft<23>(hn::BitCast(bits, whole))));
    }
}

// Sets ratio = g(y) / y and slope = g'(y), both functions of u = y^2.
template <Contrast contrast> HWY_INLINE void evaluate(Pack u, Pack &ratio, Pack &slope) {
    const Floats d;
    const auto constant = [d](double value)
                              HWY_ATTR { return hn::Set(d, static_cast<float>(value)); };
    if constexpr (contrast == Contrast::logcosh) {
        const Pack v = hn::Min(u, constant(tanh_reaches_one));
        Pack above = constant(tanh_numerator[0]);
        Pack below = constant(tanh_denominator[0]);
        BSS_UNROLL for (std::size_t k = 1; k < tanh_numerator.size(); ++k) {
            above = hn::MulAdd(above, v, constant(tanh_numerator[k]));
            below = hn::MulAdd(below, v, constant(tanh_denominator[k]));
        }
        ratio = hn::Div(above, below);
        slope = hn::NegMulAdd(hn::Mul(ratio, ratio), v, constant(1));
        if (HWY_UNLIKELY(!hn::AllTrue(d, hn::Eq(u, v)))) {
            ratio = hn::IfThenElse(hn::Eq(u, v), ratio, hn::Div(constant(1), hn::Sqrt(u)));
        }
    } else if constexpr (contrast == Contrast::exp) {
        ratio = decay(d, 0.5, u);
        slope = hn::NegMulAdd(u, ratio, ratio);
    } else {
        ratio = u;
        slope = hn::Mul(u, constant(3));
    }
}

template <Contrast contrast>
void real_row(const float *y, const float *weights, Index length, float *g, double *sums) {
    const Floats d;
    Pack powers = hn::Zero(d);
    Pack slopes = hn::Zero(d);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Pack value = hn::LoadU(d, y + t);
        const Pack weight = hn::LoadU(d, weights + t);
        Pack ratio;
        Pack slope;
        evaluate<contrast>(hn::Mul(value, value), ratio, slope);
        const Pack plain = hn::Mul(ratio, value);
        const Pack weighted = hn::Mul(plain, weight);
        hn::StoreU(weighted, d, g + t);
        powers = hn::MulAdd(weighted, plain, powers);
        slopes = hn::MulAdd(weight, slope, slopes);
    }
    sums[sum_power] += total(d, powers);
    sums[sum_slope] += total(d, slopes);
}

template <Contrast contrast>
void complex_row(const float *y, const float *weights, Index length, Index imag, float *g,
                 double *sums) {
    const Floats d;
    Pack powers = hn::Zero(d);
    Pack slopes = hn::Zero(d);
    Pack twists_real = hn::Zero(d);
    Pack twists_imag = hn::Zero(d);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Pack re = hn::LoadU(d, y + t);
        const Pack im = hn::LoadU(d, y + imag + t);
        const Pack weight = hn::LoadU(d, weights + t);
        const Pack u = hn::MulAdd(re, re, hn::MulAdd(im, im, hn::Set(d, 1e-12F)));
        Pack ratio;
        Pack slope;
        evaluate<contrast>(u, ratio, slope);
        const Pack gain = hn::Mul(ratio, weight);
        hn::StoreU(hn::Mul(gain, re), d, g + t);
        hn::StoreU(hn::Mul(gain, im), d, g + imag + t);
        powers = hn::MulAdd(hn::Mul(gain, ratio), u, powers);
        // dg/dy = (slope + ratio) / 2, and dg/dy* = (slope - ratio) y^2 / 2u.
        slopes = hn::Add(slopes, hn::MulAdd(weight, slope, gain));
        const Pack twist = hn::Div(hn::MulSub(weight, slope, gain), u);
        twists_real = hn::MulAdd(twist, hn::MulSub(re, re, hn::Mul(im, im)), twists_real);
        twists_imag = hn::MulAdd(twist, hn::Mul(re, im), twists_imag);
    }
    sums[sum_power] += total(d, powers);
    sums[sum_slope] += total(d, slopes) / 2;
    sums[sum_twist_real] += total(d, twists_real) / 2;
    sums[sum_twist_imag] += total(d, twists_imag);
}

void contrast_row(Contrast contrast, const float *y, const float *weights, Index length, float *g,
                  double *sums) {
    constexpr std::array rows{real_row<Contrast::logcosh>, real_row<Contrast::exp>,
                              real_row<Contrast::cube>};
    rows[static_cast<int>(contrast)](y, weights, length, g, sums);
}

void complex_contrast_row(Contrast contrast, const float *y, const float *weights, Index length,
                          Index imag, float *g, double *sums) {
    constexpr std::array rows{complex_row<Contrast::logcosh>, complex_row<Contrast::exp>,
                              complex_row<Contrast::cube>};
    rows[static_cast<int>(contrast)](y, weights, length, imag, g, sums);
}

template <bool Unweighted, class Real>
void log_cosh_row(const Real *y, const Real *weights, Index length, Real *tanh, Real *slope,
                  double *sums) {
    const hn::CappedTag<Real, 16> d;
    const Index lanes = hn::Lanes(d);
    const auto one = hn::Set(d, 1);
    auto losses = hn::Zero(d);
    auto slopes = hn::Zero(d);
    // With weights of 0 and 1, one logarithm does for many factors, each at most 2.
    constexpr Index most_factors = 64;
    for (Index start = 0; start < length; start += most_factors * lanes) {
        auto product = one;
        for (Index t = start; t < std::min(length, start + most_factors * lanes); t += lanes) {
            const auto value = hn::LoadU(d, y + t);
            const auto weight = hn::LoadU(d, weights + t);
            const auto size = hn::Abs(value);
            const auto tail = decay(d, 2, size);
            const auto plain =
                hn::CopySignToAbs(hn::Div(hn::Sub(one, tail), hn::Add(one, tail)), value);
            const auto weighted = hn::Mul(plain, weight);
            const auto weighted_slope = hn::NegMulAdd(weighted, plain, weight);
            hn::StoreU(weighted, d, tanh + t);
            hn::StoreU(weighted_slope, d, slope + t);
            slopes = hn::Add(slopes, weighted_slope);
            losses = hn::MulAdd(weight, size, losses);
            if constexpr (Unweighted) {
                product = hn::Mul(product, hn::MulAdd(weight, tail, one));
            } else {
                losses = hn::MulAdd(weight, hn::Log(d, hn::Add(one, tail)), losses);
            }
        }
        losses = hn::Add(losses, hn::Log(d, product));
    }
    sums[0] += total(d, losses);
    sums[1] += total(d, slopes);
}

template <class Real>
void any_log_cosh_row(const Real *y, const Real *weights, bool unweighted, Index length, Real *tanh,
                      Real *slope, double *sums) {
    (unweighted ? log_cosh_row<true, Real> : log_cosh_row<false, Real>)(y, weights, length, tanh,
                                                                        slope, sums);
}

constexpr auto &log_cosh_floats = any_log_cosh_row<float>;
constexpr auto &log_cosh_doubles = any_log_cosh_row<double>;

void magnitude_row(const float *y, const float *weights, Index length, Index imag,
                   float *magnitudes, double *sum) {
    const Floats d;
    Pack sizes = hn::Zero(d);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        const Pack re = hn::LoadU(d, y + t);
        const Pack im = hn::LoadU(d, y + imag + t);
        const Pack weight = hn::LoadU(d, weights + t);
        const Pack size = imag == 0 ? hn::Abs(re) : hn::Sqrt(hn::MulAdd(re, re, hn::Mul(im, im)));
        hn::StoreU(hn::Mul(size, hn::Sqrt(weight)), d, magnitudes + t);
        sizes = hn::MulAdd(weight, size, sizes);
    }
    *sum += total(d, sizes);
}

void excess_power_row(Rows<const float> y, float mean, const float *weights, Index length,
                      float *excess) {
    const Floats d;
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        Pack sum = hn::Set(d, -mean);
        for (Index i = 0; i < y.count; ++i) {
            const Pack value = hn::LoadU(d, y[i] + t);
            sum = hn::MulAdd(value, value, sum);
        }
        hn::StoreU(hn::Mul(sum, hn::LoadU(d, weights + t)), d, excess + t);
    }
}

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(contrast_row);
HWY_EXPORT(complex_contrast_row);
HWY_EXPORT(log_cosh_floats);
HWY_EXPORT(log_cosh_doubles);
HWY_EXPORT(magnitude_row);
HWY_EXPORT(excess_power_row);

void apply_contrast(Contrast contrast, const float *y, const float *weights, Index length, float *g,
                    double *sums) {
    BSS_DISPATCH(contrast_row)(contrast, y, weights, length, g, sums);
}

void apply_complex_contrast(Contrast contrast, const float *y, const float *weights, Index length,
                            Index imag, float *g, double *sums) {
    BSS_DISPATCH(complex_contrast_row)(contrast, y, weights, length, imag, g, sums);
}

void apply_log_cosh(const float *y, const float *weights, bool unweighted, Index length,
                    float *tanh, float *slope, double *sums) {
    BSS_DISPATCH(log_cosh_floats)(y, weights, unweighted, length, tanh, slope, sums);
}

void apply_log_cosh(const double *y, const double *weights, bool unweighted, Index length,
                    double *tanh, double *slope, double *sums) {
    BSS_DISPATCH(log_cosh_doubles)(y, weights, unweighted, length, tanh, slope, sums);
}

void take_magnitudes(const float *y, const float *weights, Index length, Index imag,
                     float *magnitudes, double *sum) {
    BSS_DISPATCH(magnitude_row)(y, weights, length, imag, magnitudes, sum);
}

void take_excess_powers(Rows<const float> y, float mean, const float *weights, Index length,
                        float *excess) {
    BSS_DISPATCH(excess_power_row)(y, mean, weights, length, excess);
}

} // namespace bss
#endif
