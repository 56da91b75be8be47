#include "common/fourth_moments.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/fourth_moments.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

template <bool Weighted, bool TwoTerms, class Real>
HWY_INLINE void form_pair(const FourthMoments::Pair &pair, Rows<const Real> y, const Real *weights,
                          Index length, Real *out) {
    const hn::ScalableTag<Real> d;
    const Real *const terms[] = {y[pair.a], y[pair.b], y[pair.c], y[pair.d]};
    const auto sign = hn::Set(d, static_cast<Real>(pair.sign));
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        auto product = hn::Mul(hn::LoadU(d, terms[0] + t), hn::LoadU(d, terms[1] + t));
        if constexpr (TwoTerms) {
            product = hn::MulAdd(hn::Mul(sign, hn::LoadU(d, terms[2] + t)),
                                 hn::LoadU(d, terms[3] + t), product);
        }
        hn::StoreU(Weighted ? hn::Mul(product, hn::LoadU(d, weights + t)) : product, d, out + t);
    }
}

template <class Real>
void form_pairs(const FourthMoments::Pair *pairs, Rows<const Real> y, const Real *weights,
                Index length, Rows<Real> out) {
    for (Index r = 0; r < out.count; ++r) {
        if (weights != nullptr) {
            form_pair<true, true>(pairs[r], y, weights, length, out[r]);
        } else if (pairs[r].sign != 0) {
            form_pair<false, true>(pairs[r], y, weights, length, out[r]);
        } else {
            form_pair<false, false>(pairs[r], y, weights, length, out[r]);
        }
    }
}

constexpr auto &form_pairs_f32 = form_pairs<float>;
constexpr auto &form_pairs_f64 = form_pairs<double>;

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {
namespace {

// Whole blocks of add_products. A band stays in the first-level cache, and a panel in the second.
constexpr Index band_rows = 6;
constexpr Index width_multiple = 4;
constexpr Index panel_columns = 192;

} // namespace

HWY_EXPORT(form_pairs_f32);
HWY_EXPORT(form_pairs_f64);

FourthMoments::FourthMoments(Index n, bool is_complex) : n_(n) {
    const auto count = static_cast<std::int32_t>(n);
    std::vector<Index> widths; // the columns that each row needs
    for (std::int32_t j = 0; j < count; ++j) {
        for (std::int32_t i = 0; i <= j; ++i) {
            columns_.push_back(is_complex ? Pair{i, j, count + i, count + j, 1} : Pair{i, j});
            if (is_complex) {
                rows_.push_back(columns_.back());
            }
            if (is_complex && i < j) {
                rows_.push_back({count + i, j, i, count + j, -1});
            }
        }
        for (std::int32_t l = j; l < count && !is_complex; ++l) {
            rows_.push_back({j, l});
        }
        widths.resize(rows_.size(), std::ssize(columns_));
    }

    for (Index first = 0; first < std::ssize(rows_); first += band_rows) {
        const Index rows = std::min(band_rows, std::ssize(rows_) - first);
        const Index width =
            std::min(round_up(widths[first + rows - 1], width_multiple), std::ssize(columns_));
        bands_.push_back({first, rows, width, size_});
        for (Index row = 0; row < rows; ++row) {
            row_starts_.push_back(std::exchange(size_, size_ + width));
        }
    }
}

Index FourthMoments::scratch_rows() const {
    return band_rows + std::min(panel_columns, std::ssize(columns_));
}

template <class Real>
void FourthMoments::add(Rows<Real> y, const std::type_identity_t<Real> *weights, Index length,
                        Rows<Real> scratch, double *sums) const {
    const auto form = std::get<std::is_same_v<Real, double>>(
        std::pair(&BSS_DISPATCH(form_pairs_f32), &BSS_DISPATCH(form_pairs_f64)));
    for (Index first = 0; first < std::ssize(columns_); first += panel_columns) {
        const Rows<Real> panel =
            scratch.slice(band_rows, std::min(panel_columns, std::ssize(columns_) - first));
        form(&columns_[first], y, weights, length, panel);
        for (const Band &band : bands_) {
            if (first < band.width) {
                const Rows<Real> pairs = scratch.slice(0, band.rows);
                form(&rows_[band.first_row], y, nullptr, length, pairs);
                add_products(pairs, panel.slice(0, std::min(panel.count, band.width - first)),
                             length, {sums + band.start + first, band.rows, band.width});
            }
        }
    }
}

template void FourthMoments::add(Rows<float>, const float *, Index, Rows<float>, double *) const;
template void FourthMoments::add(Rows<double>, const double *, Index, Rows<double>, double *) const;

} // namespace bss
#endif
