#include "common/gwfoe/kernels.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/gwfoe/kernels.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::gwfoe::HWY_NAMESPACE {

using namespace bss::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, length_multiple>;
using Vec = hn::Vec<Tag>;

void add_pair_moments(Rows<const double> y, const double *weights, Index length,
                      std::span<const Pair> pairs, double *sums) {
    const Tag tag;
    const auto lanes = static_cast<Index>(hn::Lanes(tag));
    for (const Pair &pair : pairs) {
        if (pair.plays) {
            Vec m40 = hn::Zero(tag), m31 = m40, m22 = m40, m13 = m40, m04 = m40;
            for (Index t = 0; t < length; t += lanes) {
                const Vec weight = hn::LoadU(tag, weights + t);
                const Vec first = hn::LoadU(tag, y[pair.p] + t);
                const Vec second = hn::LoadU(tag, y[pair.q] + t);
                const Vec y20 = hn::Mul(first, first);
                const Vec y11 = hn::Mul(first, second);
                const Vec y02 = hn::Mul(second, second);
                const Vec weighted20 = hn::Mul(weight, y20);
                const Vec weighted02 = hn::Mul(weight, y02);
                m40 = hn::MulAdd(weighted20, y20, m40);
                m31 = hn::MulAdd(weighted20, y11, m31);
                m22 = hn::MulAdd(weighted20, y02, m22);
                m13 = hn::MulAdd(weighted02, y11, m13);
                m04 = hn::MulAdd(weighted02, y02, m04);
            }
            sums[0] += total(tag, m40);
            sums[1] += total(tag, m31);
            sums[2] += total(tag, m22);
            sums[3] += total(tag, m13);
            sums[4] += total(tag, m04);
        }
        sums += sums_per_pair;
    }
}

void turn_samples(Rows<double> y, Index length, std::span<const Pair> pairs,
                  std::span<const Turn> turns) {
    const Tag tag;
    const auto lanes = static_cast<Index>(hn::Lanes(tag));
    for (std::size_t table = 0; table < pairs.size(); ++table) {
        if (turns[table].sin == 0) {
            continue;
        }
        const Vec cos = hn::Set(tag, turns[table].cos);
        const Vec sin = hn::Set(tag, turns[table].sin);
        double *const y1 = y[pairs[table].p];
        double *const y2 = y[pairs[table].q];
        for (Index t = 0; t < length; t += lanes) {
            const Vec first = hn::LoadU(tag, y1 + t);
            const Vec second = hn::LoadU(tag, y2 + t);
            hn::StoreU(hn::MulAdd(sin, second, hn::Mul(cos, first)), tag, y1 + t);
            hn::StoreU(hn::NegMulAdd(sin, first, hn::Mul(cos, second)), tag, y2 + t);
        }
    }
}

void add_source_moments(Rows<const double> y, const double *weights, Index length, double *sums) {
    const Tag tag;
    const auto lanes = static_cast<Index>(hn::Lanes(tag));
    for (Index i = 0; i < y.count; ++i, sums += sums_per_source) {
        Vec m3 = hn::Zero(tag), m4 = m3, m6 = m3;
        for (Index t = 0; t < length; t += lanes) {
            const Vec value = hn::LoadU(tag, y[i] + t);
            const Vec cube = hn::Mul(value, hn::Mul(value, value));
            const Vec weighted = hn::Mul(hn::LoadU(tag, weights + t), cube);
            m3 = hn::Add(m3, weighted);
            m4 = hn::MulAdd(weighted, value, m4);
            m6 = hn::MulAdd(weighted, cube, m6);
        }
        sums[0] += total(tag, m3);
        sums[1] += total(tag, m4);
        sums[2] += total(tag, m6);
    }
}

// A block has a fixed shape, which Highway's vectors of unknown length cannot hold; the compiler
// maps this type onto each target's registers.
using Quad = double __attribute__((vector_size(4 * sizeof(double))));

HWY_INLINE void turn_across(Quad &first, Quad &second, Turn turn) {
    const Quad turned = turn.cos * first + turn.sin * second;
    second = turn.cos * second - turn.sin * first;
    first = turned;
}

HWY_INLINE void turn_within(Quad &quad, Turn outer, Turn inner) {
    quad = outer.cos * quad + Quad{outer.sin, outer.sin, -outer.sin, -outer.sin} *
                                  __builtin_shufflevector(quad, quad, 2, 3, 0, 1);
    quad = inner.cos * quad + Quad{inner.sin, -inner.sin, inner.sin, -inner.sin} *
                                  __builtin_shufflevector(quad, quad, 1, 0, 3, 2);
}

HWY_INLINE void turn_block(const double *entries, const std::uint32_t *origins,
                           const std::array<Turn, 4> &turns, double *HWY_RESTRICT turned) {
    Quad block[4];
    for (Quad &quad : block) {
        quad = Quad{entries[origins[0]], entries[origins[1]], entries[origins[2]],
                    entries[origins[3]]};
        origins += 4;
        turn_within(quad, turns[2], turns[3]);
    }
    turn_across(block[0], block[1], turns[1]);
    turn_across(block[2], block[3], turns[1]);
    turn_across(block[0], block[2], turns[0]);
    turn_across(block[1], block[3], turns[0]);
    for (const Quad &quad : block) {
        std::memcpy(turned, &quad, sizeof quad);
        turned += 4;
    }
}

void turn_blocks(const double *entries, const std::uint32_t *origins, std::span<const Turn> turns,
                 double *HWY_RESTRICT turned) {
    for (std::size_t d = 0; d < turns.size(); ++d) {
        for (std::size_t c = 0; c <= d; ++c) {
            for (std::size_t b = 0; b <= c; ++b) {
                for (std::size_t a = 0; a <= b; ++a, origins += block_size, turned += block_size) {
                    turn_block(entries, origins, {turns[a], turns[b], turns[c], turns[d]}, turned);
                }
            }
        }
    }
}

} // namespace bss::gwfoe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss::gwfoe {

HWY_EXPORT(add_pair_moments);
HWY_EXPORT(turn_samples);
HWY_EXPORT(add_source_moments);
HWY_EXPORT(turn_blocks);

void add_pair_moments(Rows<const double> y, const double *weights, Index length,
                      std::span<const Pair> pairs, double *sums) {
    BSS_DISPATCH(add_pair_moments)(y, weights, length, pairs, sums);
}

void turn_samples(Rows<double> y, Index length, std::span<const Pair> pairs,
                  std::span<const Turn> turns) {
    BSS_DISPATCH(turn_samples)(y, length, pairs, turns);
}

void add_source_moments(Rows<const double> y, const double *weights, Index length, double *sums) {
    BSS_DISPATCH(add_source_moments)(y, weights, length, sums);
}

void turn_blocks(const double *entries, const std::uint32_t *origins, std::span<const Turn> turns,
                 double *turned) {
    BSS_DISPATCH(turn_blocks)(entries, origins, turns, turned);
}

} // namespace bss::gwfoe
#endif
