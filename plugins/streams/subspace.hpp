// White coordinates for the part of a window that a stream's outputs span: every direction that
// stands above rounding noise or, if those outnumber the outputs, the principal ones.
#pragma once

#include "streams/orthonormalize.hpp"
#include "streams/window.hpp"

namespace bss::streams {

template <class S> class Subspace {
  public:
    explicit Subspace(const bss_stream_setup &setup);

    void follow(const Window<S> &window);

    Index dimensions() const { return std::min(rank_, whitener_.rows()); }

    // z = whitener * (x - mean) is white, and colorer * z is the best estimate of x - mean from z.
    // Both are zero past the dimensions.
    const Matrix<S> &whitener() const { return whitener_; }
    const Matrix<S> &colorer() const { return colorer_; }

  private:
    void factor(const Window<S> &window);
    bool is_average_reference(Index pivot, const Matrix<S> &covariance) const;
    Index next_pivot(const Matrix<S> &covariance) const;
    void keep_principal(const Matrix<S> &covariance);

    bool standardize_;
    double precision_;
    double step_;
    Vector noise_; // the variance of each channel's rounding
    Index rank_ = 0;
    Matrix<S> whitener_, colorer_;

    // Row i of `residual_` takes from channel i what the pivots so far explain, and `remaining_` is
    // the covariance of those rows. The full matrices span the whole rank.
    Matrix<S> residual_, remaining_, full_whitener_, full_colorer_;
    std::vector<char> visited_;

    Matrix<S> axes_, patterns_; // of the principal components, in the full coordinates and channels
    Orthonormalizer<S> orthonormalize_;
};

} // namespace bss::streams
