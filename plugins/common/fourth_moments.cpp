#include "common/fourth_moments.hpp"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/fourth_moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "numerics/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <bool Weighted, bool TwoTerms>
HWY_INLINE void form_pair(const FourthMoments::Pair &pair, Rows<const double> y,
                          const double *weights, Index length, double *out) {
    const hn::ScalableTag<double> d;
    const double *const terms[] = {y[pair.a], y[pair.b], y[pair.c], y[pair.d]};
    const auto sign = hn::Set(d, pair.sign);
    for (Index t = 0; t < length; t += hn::Lanes(d)) {
        auto product = hn::Mul(hn::LoadU(d, terms[0] + t), hn::LoadU(d, terms[1] + t));
        if constexpr (TwoTerms) {
            product = hn::MulAdd(hn::Mul(sign, hn::LoadU(d, terms[2] + t)),
                                 hn::LoadU(d, terms[3] + t), product);
        }
        hn::StoreU(Weighted ? hn::Mul(product, hn::LoadU(d, weights + t)) : product, d, out + t);
    }
}

void form_pairs(const FourthMoments::Pair *pairs, Rows<const double> y, const double *weights,
                Index length, Rows<double> out) {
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

HWY_EXPORT(form_pairs);

FourthMoments::FourthMoments(Index n, bool is_complex) : n_(n) {
    std::vector<Index> widths;
    const auto count = static_cast<std::int32_t>(n);
    for (std::int32_t j = 0; j < count; ++j) {
        for (std::int32_t i = 0; i <= j; ++i) {
            columns_.push_back(
                {i, j, count * is_complex + i, count * is_complex + j, is_complex ? 1.0 : 0.0});
            if (is_complex && i < j) {
                columns_.push_back({count + i, j, i, count + j, -1});
            }
        }
        for (std::int32_t l = j; l < count && !is_complex; ++l) {
            rows_.push_back({j, l});
            widths.push_back(std::ssize(columns_));
        }
    }
    if (is_complex) {
        rows_ = columns_;
        widths.resize(rows_.size());
        std::iota(widths.begin(), widths.end(), 1);
    }
    for (Index first = 0; first < std::ssize(rows_); first += band_rows) {
        const Index rows = std::min(band_rows, std::ssize(rows_) - first);
        const Index width =
            std::min(round_up(widths[first + rows - 1], width_multiple), std::ssize(columns_));
        bands_.push_back({first, rows, width});
        for (Index r = 0; r < rows; ++r, size_ += width) {
            row_starts_.push_back(size_);
        }
    }
}

Index FourthMoments::scratch_rows() const {
    return band_rows + std::min(panel_columns, std::ssize(columns_));
}

void FourthMoments::add(Rows<const double> y, const double *weights, Index length,
                        Rows<double> scratch, double *sums) const {
    const auto form = BSS_DISPATCH(form_pairs);
    for (Index first = 0; first < std::ssize(columns_); first += panel_columns) {
        const Rows<double> panel =
            scratch.slice(band_rows, std::min(panel_columns, std::ssize(columns_) - first));
        form(&columns_[first], y, weights, length, panel);
        for (const Band &band : bands_) {
            if (band.width > first) {
                const Rows<double> pairs = scratch.slice(0, band.rows);
                form(&rows_[band.first_row], y, nullptr, length, pairs);
                add_products(pairs, panel.slice(0, std::min(panel.count, band.width - first)),
                             length,
                             {sums + row_starts_[band.first_row] + first, band.rows, band.width});
            }
        }
    }
}

} // namespace bss
#endif
