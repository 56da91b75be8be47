// Rows of samples that a learner owns, laid out for the kernels.
#pragma once

#include "numerics/aligned.hpp"
#include "numerics/products.hpp"

#include <algorithm>

namespace bss::streams {

class Strips {
  public:
    // Rows start as zeros. An extra cache line on each keeps them out of one another's cache sets.
    Strips(Index count, Index length)
        : count_(count), stride_(length + cache_line / Index{sizeof(double)}),
          memory_(count * stride_ * Index{sizeof(double)}) {
        std::fill_n(row(0), count * stride_, 0);
    }

    Index rows() const { return count_; }
    double *row(Index i) const { return memory_.as<double>() + i * stride_; }

    Rows<double> real_rows() const { return {row(0), count_, stride_}; }

  private:
    Index count_;
    Index stride_;
    AlignedBytes memory_;
};

} // namespace bss::streams
