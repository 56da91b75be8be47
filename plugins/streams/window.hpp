// The mean and covariance of a stream's recent samples. The window grows from the start until it
// holds `memory` samples, and from then on forgets at the rate 1 / memory, as in the paper's (16).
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
    const Matrix<S> &covariance() const { return covariance_; }

    // The last block, less the new mean, and how far that block moved the mean.
    Rows<const double> centered() const { return rows_of(centered_); }
    const Matrix<S> &shift() const { return shift_; }
    Index length() const { return std::ssize(shares_); }

    // Any mean over the window is kept() times the one before, plus the block's terms times these.
    const double *shares() const { return shares_.data(); }
    double kept() const { return kept_; }

  private:
    void share_out(const double *weights);
    void center(Rows<const double> x);

    double memory_;
    double samples_ = 0;
    double kept_ = 0;
    Vector shares_;
    Matrix<S> mean_, shift_, covariance_;
    Strips centered_, weighted_;
    Matrix<> products_;
};

} // namespace bss::streams
