// Makes tiles: gathers samples from runs, then centres, filters and transforms them.
#pragma once

#include "src/source.hpp"

#include "numerics/aligned.hpp"
#include "numerics/products.hpp"

#include <bss/plugin.h>

namespace bss {

// Samples are handed out in strips, which are cut by their number across all ranks.
inline constexpr Index strip = BSS_TILE_MULTIPLE;

// How many columns keep a tile of this many rows, and a kernel's scratch, in the cache.
template <class Real> Index tile_length(Index rows) {
    const Index row_bytes = rows <= 4 ? 4096 : rows <= 160 ? 2048 : 1024;
    return row_bytes / sizeof(Real);
}

// An odd number of cache lines, so that the rows of a tile do not compete for cache sets.
template <class Real> Index tile_stride(Index columns) {
    constexpr Index line = 64 / sizeof(Real);
    return (ceil_div(columns, line) | 1) * line;
}

// What is done to the samples before any matrix.
struct Preparation {
    Vector mean;
    Vector deviation; // of each channel, or 1 if it is flat or not yet known
    Vector taps;      // of the filter; empty for none
    double weight_scale = 1;

    Index filter_order() const { return std::max<Index>(0, std::ssize(taps) - 1); }
};

// A matrix in the precision of the tiles that it multiplies; it has no rows for the identity.
template <class Real> class Factor {
  public:
    Factor() = default;
    explicit Factor(const Matrix<> &m)
        : rows_(m.rows()), cols_(m.cols()), stride_(tile_stride<Real>(cols_)),
          values_(rows_ * stride_ * sizeof(Real)) {
        for (Index i = 0; i < rows_; ++i) {
            std::copy_n(m.row(i), cols_, values_.as<Real>() + i * stride_);
        }
    }

    bool is_identity() const { return rows_ == 0; }
    operator Rows<const Real>() const { return {values_.as<Real>(), rows_, stride_}; }

  private:
    Index rows_ = 0;
    Index cols_ = 0;
    Index stride_ = 0;
    AlignedBytes values_;
};

template <class Real> class TileMaker {
  public:
    // Makes tiles of matrix * (x - mean), with up to `columns` columns; an empty matrix is none.
    TileMaker(const Preparation &preparation, const Matrix<> &matrix, Index columns);

    Index workspace_bytes() const;

    // Fills a tile and its weights, for a multiple of 16 columns. True if the weights are 0 or 1.
    bool make(std::span<const Run> runs, const Selection &selection, void *workspace,
              Rows<Real> tile, Real *weights) const;

  private:
    template <class Work>
    bool gather(std::span<const Run> runs, const Selection &selection, Rows<Work> centred,
                Rows<double> unfiltered, Real *weights) const;
    void filter(const Run &run, Index column, Index count, Rows<double> unfiltered,
                Rows<double> filtered) const;

    const Preparation &preparation_;
    Index channel_rows_;
    Index output_rows_;
    Index stride_; // of the rows in the workspace
    Factor<double> exact_;
    // Where float arithmetic is accurate enough: the matrix for channels of unit variance.
    Factor<float> quick_;
    Vector scale_;
};

} // namespace bss
