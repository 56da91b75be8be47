#include "src/convert.hpp"

#include "src/array.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "src/convert.cpp"
#include <hwy/foreach_target.h>

#include "numerics/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace bss::HWY_NAMESPACE {

template <class D, class T> HWY_INLINE void store_as(hn::Vec<D> values, D d, T *to) {
    if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
        hn::StoreU(values, d, to);
    } else {
        const hn::Rebind<float, D> floats;
        hn::StoreU(hn::DemoteTo(floats, values), floats, to);
    }
}

// Asks for what the next tile will load, so that it arrives while this one is worked on. The
// address may lie past the array, which a prefetch does not mind.
template <class T> HWY_INLINE void prefetch(const T *array, Index offset) {
    const std::uintptr_t at = reinterpret_cast<std::uintptr_t>(array) + offset * sizeof(T);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void *>(at), 0, 2);
}

// The shift and scale of one row. In float, the shift has two terms, so that it loses no digits.
template <class Work> struct Adjustment {
    Work high, low, scale;

    Adjustment() = default;
    Adjustment(double shift, double factor) : high(shift), low(shift - high), scale(factor) {}

    Work apply(Work value) const { return (value - high - low) * scale; }

    template <class D, class V> HWY_INLINE V apply(D d, V values) const {
        values = hn::Sub(values, hn::Set(d, high));
        return hn::Mul(sizeof(Work) == 4 ? hn::Sub(values, hn::Set(d, low)) : values,
                       hn::Set(d, scale));
    }
};

// Parting even lanes from odd ones, log2(N) times over, transposes N vectors of N lanes.
template <Index N, Index Done = 1, class D, class V> HWY_INLINE void transpose(D d, V *block) {
    if constexpr (Done < N) {
        V parted[N];
        BSS_UNROLL for (Index i = 0; i < N / 2; ++i) {
            parted[i] = ConcatEven(d, block[2 * i + 1], block[2 * i]);
            parted[i + N / 2] = ConcatOdd(d, block[2 * i + 1], block[2 * i]);
        }
        BSS_UNROLL for (Index i = 0; i < N; ++i) { block[i] = parted[i]; }
        transpose<N, 2 * Done>(d, block);
    }
}

// Real numbers in the caller's memory, and their tile rows. A const T loads; any other stores.
template <class T, class Real> struct Transfer {
    using Work = std::conditional_t<std::is_same_v<const T, const float> && sizeof(Real) == 4,
                                    float, double>;
    static constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<Work>());

    T *array;
    Index rows, row_stride, col_stride;
    Rows<Real> tile;
    const double *shift;
    const double *scale;
    Index first_row = 0;
    Index imaginary_offset = 0; // if positive, rows alternate between real and imaginary parts

    Index tile_row(Index r) const {
        return imaginary_offset > 0 ? first_row + r / 2 + r % 2 * imaginary_offset : r;
    }
    Adjustment<Work> adjustment(Index row) const {
        return {shift != nullptr ? shift[row] : 0, scale != nullptr ? scale[row] : 1};
    }
};

template <class T, class Real>
void move_singly(const Transfer<T, Real> &job, Index begin, Index end) {
    for (Index r = 0; r < job.rows && begin < end; ++r) {
        const Index row = job.tile_row(r);
        [[maybe_unused]] const auto adjustment = job.adjustment(row);
        for (Index t = begin; t < end; ++t) {
            // As bytes, since the array may not be aligned.
            std::conditional_t<std::is_const_v<T>, const void, void> *at =
                job.array + r * job.row_stride + t * job.col_stride;
            std::remove_const_t<T> value;
            if constexpr (std::is_const_v<T>) {
                std::memcpy(&value, at, sizeof value);
                job.tile[row][t] = static_cast<Real>(adjustment.apply(value));
            } else {
                value = static_cast<T>(job.tile[row][t]);
                std::memcpy(at, &value, sizeof value);
            }
        }
    }
}

// These return how many columns they moved.
template <class T, class Real> Index move_planar(const Transfer<T, Real> &job, Index count) {
    using Job = Transfer<T, Real>;
    const hn::ScalableTag<typename Job::Work> d;
    const Index whole = count / Job::lanes * Job::lanes;
    for (Index r = 0; r < job.rows; ++r) {
        [[maybe_unused]] const auto adjustment = job.adjustment(r);
        T *array = job.array + r * job.row_stride;
        Real *tile = job.tile[r];
        for (Index t = 0; t < whole; t += Job::lanes) {
            if constexpr (std::is_const_v<T>) {
                store_as(adjustment.apply(d, load_as(d, array + t)), d, tile + t);
                prefetch(array, t + count);
            } else {
                store_as(load_as(d, tile + t), d, array + t);
            }
        }
    }
    return whole;
}

template <Index N, class T, class Real>
Index move_interleaved(const Transfer<T, Real> &job, Index count) {
    if constexpr (N > 1) {
        if (job.rows < N) {
            return move_interleaved<N / 2>(job, count);
        }
    }
    using Work = typename Transfer<T, Real>::Work;
    const hn::CappedTag<Work, N> d;
    const Index whole = count / N * N;
    const Index step = job.col_stride;
    // Going down the rows of a few columns at a time keeps to the order of the caller's memory.
    const Index batch = std::max<Index>(N, 16384 / sizeof(T) / job.rows / N * N);
    for (Index begin = 0; begin < whole; begin += batch) {
        const Index end = std::min(whole, begin + batch);
        for (Index next = 0; next < job.rows; next += N) {
            const Index r = std::min(next, job.rows - N); // the last block overlaps the one before
            Real *tile[N];
            [[maybe_unused]] Adjustment<Work> adjustments[N];
            hn::Vec<decltype(d)> block[N];
            BSS_UNROLL for (Index i = 0; i < N; ++i) {
                const Index row = job.tile_row(r + i);
                tile[i] = job.tile[row];
                adjustments[i] = job.adjustment(row);
            }
            for (Index t = begin; t < end; t += N) {
                T *array = job.array + t * step + r;
                if constexpr (std::is_const_v<T>) {
                    BSS_UNROLL for (Index i = 0; i < N; ++i) {
                        block[i] = load_as(d, array + i * step);
                        if (i * N * sizeof(T) % 64 == 0 || job.rows > N) {
                            prefetch(array, (batch + i) * step);
                        }
                    }
                    transpose<N>(d, block);
                    BSS_UNROLL for (Index i = 0; i < N; ++i) {
                        store_as(adjustments[i].apply(d, block[i]), d, tile[i] + t);
                    }
                } else {
                    BSS_UNROLL for (Index i = 0; i < N; ++i) { block[i] = load_as(d, tile[i] + t); }
                    transpose<N>(d, block);
                    BSS_UNROLL for (Index i = 0; i < N; ++i) {
                        store_as(block[i], d, array + i * step);
                    }
                }
            }
        }
    }
    return whole;
}

// A few rows with no gap between columns, as in stereo sound, still fill whole vectors.
template <Index R, class T, class Real>
Index load_frames(const Transfer<const T, Real> &job, Index count) {
    using Job = Transfer<const T, Real>;
    const hn::ScalableTag<typename Job::Work> d;
    const hn::Rebind<T, decltype(d)> stored;
    Real *tile[R];
    Adjustment<typename Job::Work> adjustments[R];
    BSS_UNROLL for (Index i = 0; i < R; ++i) {
        tile[i] = job.tile[job.tile_row(i)];
        adjustments[i] = job.adjustment(job.tile_row(i));
    }
    const Index whole = count / Job::lanes * Job::lanes;
    for (Index t = 0; t < whole; t += Job::lanes) {
        const T *array = job.array + t * R;
        hn::Vec<decltype(stored)> rows[R];
        if constexpr (R == 2) {
            hn::LoadInterleaved2(stored, array, rows[0], rows[1]);
        } else if constexpr (R == 3) {
            hn::LoadInterleaved3(stored, array, rows[0], rows[1], rows[2]);
        } else {
            hn::LoadInterleaved4(stored, array, rows[0], rows[1], rows[2], rows[3]);
        }
        BSS_UNROLL for (Index i = 0; i < R; ++i) {
            prefetch(array, count * R + i * Job::lanes);
            store_as(adjustments[i].apply(d, widen<T>(d, rows[i])), d, tile[i] + t);
        }
    }
    return whole;
}

template <class T, class Real> Index move_frames(const Transfer<T, Real> &job, Index count) {
    if constexpr (std::is_const_v<T>) {
        if (job.col_stride == job.rows && job.rows >= 2 && job.rows <= 4) {
            return job.rows == 2   ? load_frames<2>(job, count)
                   : job.rows == 3 ? load_frames<3>(job, count)
                                   : load_frames<4>(job, count);
        }
    }
    return move_interleaved<Transfer<T, Real>::lanes>(job, count);
}

template <class T, class Real> void move_reals(const Transfer<T, Real> &job, Index count) {
    const bool aligned = reinterpret_cast<std::uintptr_t>(job.array) % sizeof(T) == 0;
    Index done = 0;
    if (aligned && job.col_stride == 1 && job.imaginary_offset == 0) {
        done = move_planar(job, count);
    } else if (aligned && job.row_stride == 1) {
        done = move_frames(job, count);
    }
    move_singly(job, done, count);
}

template <class T, class Real>
void move_columns(const bss_view &view, Index first, Index count, const double *shift,
                  const double *scale, Rows<Real> tile) {
    const auto start = [&](Index row) {
        return reinterpret_cast<T *>(const_cast<std::byte *>(address(view, row, first)));
    };
    const Index n = view.rows;
    using Job = Transfer<T, Real>;
    if (!is_complex_type(view.type)) {
        move_reals(Job{start(0), n, view.row_stride, view.col_stride, tile, shift, scale}, count);
        return;
    }
    const Index together = view.row_stride == 1 ? n : 1;
    for (Index row = 0; row < n; row += together) {
        move_reals(
            Job{start(row), 2 * together, 1, 2 * view.col_stride, tile, shift, scale, row, n},
            count);
    }
}

template <class Real>
void load(const bss_view &x, Index first, Index count, const double *shift, const double *scale,
          Rows<Real> tile) {
    switch (x.type) {
    case BSS_F64:
    case BSS_C128:
        return move_columns<const double>(x, first, count, shift, scale, tile);
    case BSS_F32:
    case BSS_C64:
        return move_columns<const float>(x, first, count, shift, scale, tile);
    case BSS_I32:
        return move_columns<const std::int32_t>(x, first, count, shift, scale, tile);
    case BSS_I16:
        return move_columns<const std::int16_t>(x, first, count, shift, scale, tile);
    default:
        return move_columns<const std::uint8_t>(x, first, count, shift, scale, tile);
    }
}

template <class Real>
void store(Rows<const Real> tile, const bss_buffer &out, Index first, Index count) {
    if (out.type == BSS_F64 || out.type == BSS_C128) {
        move_columns<double>(as_view(out), first, count, nullptr, nullptr, tile);
    } else {
        move_columns<float>(as_view(out), first, count, nullptr, nullptr, tile);
    }
}

constexpr auto &load_f32 = load<float>;
constexpr auto &load_f64 = load<double>;
constexpr auto &store_f32 = store<float>;
constexpr auto &store_f64 = store<double>;

} // namespace bss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bss {

HWY_EXPORT(load_f32);
HWY_EXPORT(load_f64);
HWY_EXPORT(store_f32);
HWY_EXPORT(store_f64);

void load_columns(const bss_view &x, Index first, Index count, const double *shift,
                  const double *scale, Rows<double> tile) {
    BSS_DISPATCH(load_f64)(x, first, count, shift, scale, tile);
}

void load_columns(const bss_view &x, Index first, Index count, const double *shift,
                  const double *scale, Rows<float> tile) {
    BSS_DISPATCH(load_f32)(x, first, count, shift, scale, tile);
}

void store_columns(Rows<const double> tile, const bss_buffer &out, Index first, Index count) {
    BSS_DISPATCH(store_f64)(tile, out, first, count);
}

void store_columns(Rows<const float> tile, const bss_buffer &out, Index first, Index count) {
    BSS_DISPATCH(store_f32)(tile, out, first, count);
}

} // namespace bss
#endif
