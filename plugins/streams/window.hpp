// The mean and covariance of a stream's recent samples. The window grows from the start until it
// holds `memory` samples, and from then on forgets at the rate 1 / memory, as in the paper's (16).
//
// Forgetting alone is too slow after a change: old samples may be far outliers among the new ones,
// and their fourth powers then last for tens of memories. So samples are also counted in
// generations, each a few memories long, and when one ends all older samples are dropped.
#pragma once

#include "common/job.hpp"
#include "streams/algebra.hpp"
#include "streams/strips.hpp"

namespace bss::streams {

template <class S> class Window {
  public:
    Window(const bss_stream_setup &setup, double memory, Index length);

    // Takes a block of `length` columns.
    void add(const Tile<double> &block);
    void forget() { samples_ = 0; }

    double samples() const { return samples_; }
    const Matrix<S> &mean() const { return mean_; }
    const Matrix<S> &covariance() const { return whole_.second; }

    // The last block, less the new mean, and how far that block moved the mean.
    Rows<const double> centered() const { return centered_.real_rows(); }
    const Matrix<S> &shift() const { return shift_; }
    Index length() const { return std::ssize(shares_); }

    // Any mean over the window is kept() times the one before, plus the block's terms times these.
    const double *shares() const { return shares_.data(); }
    double kept() const { return kept_; }

    // Whether the youngest generation is summed apart, in the same way; the first need not be.
    bool has_young() const { return has_young_; }

    // If not 0, a generation ended before the last block: its sums, times this, replaced the
    // window's, and the next one's started from zero.
    double renewal() const { return renewal_; }

  private:
    // The weighted sums of 1, x - mean and (x - mean) (x - mean)^H.
    struct Sums {
        double weight = 0;
        Matrix<S> first, second;

        void clear();
    };

    void begin(Rows<const double> x);
    void end_generation();
    void share_out(const double *weights);
    void center(Rows<const double> x);
    void add_block_to(Sums &sums) const;

    double memory_;
    double samples_ = 0;
    double generation_age_ = 0;
    bool has_young_ = false;
    double renewal_ = 0;
    double kept_ = 0;
    Vector shares_;
    Matrix<S> mean_, shift_;
    Sums whole_, young_;

    Strips centered_, weighted_;
    Matrix<S> block_first_;
    Matrix<> block_products_; // of its parts, in the lower triangle
};

} // namespace bss::streams
