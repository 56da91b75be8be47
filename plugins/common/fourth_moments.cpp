#include "common/fourth_moments.hpp"

#include "numerics/packing.hpp"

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
    for (std::int32_t j = 0; j < count; ++j) {
        for (std::int32_t i = 0; i <= j; ++i) {
            columns_.push_back(
                {i, j, count * is_complex + i, count * is_complex + j, is_complex ? 1.0 : 0.0});
            if (is_complex && i < j) {
                columns_.push_back({count + i, j, i, count + j, -1});
            }
        }
    }

    // A row's place in row_starts_, and the columns that it needs.
    struct Need {
        Index place, begin, end;
    };
    std::vector<Need> needs;
    for (std::int32_t j = 0; j < count; ++j) {
        for (std::int32_t l = j; l < count && !is_complex; ++l) {
            needs.push_back({std::ssize(rows_), 0, packed_size<double>(j + 1)});
            rows_.push_back({j, l});
        }
        // Up one column of the packed form and down the next, so that a band's rows are alike.
        for (Index k = 0; k <= 2 * j && is_complex; ++k) {
            const Index down = j % 2 == 0 ? k : 2 * j - k;
            const Index place = packed_size<Complex>(j) + down;
            needs.push_back({place, packed_size<Complex>(down / 2), place + 1});
            rows_.push_back(columns_[place]);
        }
    }

    row_starts_.resize(rows_.size());
    for (Index first = 0; first < std::ssize(rows_); first += band_rows) {
        const auto band =
            std::span(needs).subspan(first, std::min(band_rows, std::ssize(rows_) - first));
        const Index begin = std::ranges::min(band, {}, &Need::begin).begin;
        const Index end = std::ranges::max(band, {}, &Need::end).end;
        const Index width = std::min(round_up(end, width_multiple), std::ssize(columns_));
        bands_.push_back(
            {first, std::ssize(band), begin / width_multiple * width_multiple, width, size_});
        for (const Need &row : band) {
            row_starts_[row.place] = std::exchange(size_, size_ + width);
        }
    }
}

// With h_ab = y_a conj(y_b), the product h_ij h_kl is also h_il h_kj, whose pairs overlap.
void FourthMoments::complete(double *sums) const {
    struct Entry {
        Index real;  // its place in the packed form; the imaginary part follows
        double sign; // of the imaginary part: 0 on the diagonal, and -1 below
    };
    const auto h = [](Index a, Index b) {
        return Entry{packed_index<Complex>(std::min(a, b), std::max(a, b)), a < b   ? 1.0
                                                                            : a > b ? -1.0
                                                                                    : 0.0};
    };
    const auto parts = [&](Entry p, Index p_part, Entry q, Index q_part) -> double & {
        return sums[index(p.real + (p.sign != 0 ? p_part : 0),
                          q.real + (q.sign != 0 ? q_part : 0))];
    };
    const auto product = [&](Entry p, Entry q) {
        return Complex(parts(p, 0, q, 0) - p.sign * q.sign * parts(p, 1, q, 1),
                       p.sign * parts(p, 1, q, 0) + q.sign * parts(p, 0, q, 1));
    };
    const auto fill = [&](Index i, Index j, Index k, Index l) {
        const Complex plain = product(h(i, l), h(k, j));
        const Complex conjugated = product(h(i, k), h(l, j));
        if (i < j && k < l) {
            parts(h(i, j), 1, h(k, l), 1) = (conjugated - plain).real() / 2;
        }
        if (i < j) {
            parts(h(i, j), 1, h(k, l), 0) = (plain + conjugated).imag() / 2;
        }
        if (k < l) {
            parts(h(i, j), 0, h(k, l), 1) = (plain - conjugated).imag() / 2;
        }
        parts(h(i, j), 0, h(k, l), 0) = (plain + conjugated).real() / 2;
    };
    for (Index l = 0; l < n_; ++l) {
        for (Index k = 0; k <= l; ++k) {
            for (Index j = 0; j < k; ++j) {
                for (Index i = 0; i <= j; ++i) {
                    fill(i, j, k, l);
                }
            }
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
            const Index begin = std::max(band.begin, first);
            const Index end = std::min(band.width, first + panel.count);
            if (begin < end) {
                const Rows<Real> pairs = scratch.slice(0, band.rows);
                form(&rows_[band.first_row], y, nullptr, length, pairs);
                add_products(pairs, panel.slice(begin - first, end - begin), length,
                             {sums + band.start + begin, band.rows, band.width});
            }
        }
    }
}

template void FourthMoments::add(Rows<float>, const float *, Index, Rows<float>, double *) const;
template void FourthMoments::add(Rows<double>, const double *, Index, Rows<double>, double *) const;

} // namespace bss
#endif
