// What a contrast says about the outputs b * y of a white state, on a subsample.
#pragma once

#include "common/job.hpp"
#include "common/saddles.hpp"
#include "iterative/nonlinearity.hpp"

#include <functional>

namespace bss {

// The terms of the asymptotic error, for one output.
struct Strength {
    double tau =
        0; // E[g y*] less what a Gaussian output would give: zero if there is nothing to find
    double gamma = 1; // the variance of the part of g that is not linear in y
};

// Adds up pair(i, j), the power of source j in output i times the sample count. Two outputs that
// have no more contrast than chance would give them cannot be separated.
Vector interference_by_pairs(const std::vector<Strength> &strengths, double samples,
                             const std::function<double(Index, Index)> &pair);

// Each output's interference, when every pair is rotated to balance its two contrasts.
Vector predict_interference(const std::vector<Strength> &strengths, double samples);

template <class S> struct Response {
    Matrix<S> update; // FastICA's next outputs, before they are decorrelated, in terms of these
    std::vector<Strength> strengths;
};

template <class S> class ContrastProbe {
  public:
    ContrastProbe(Job &job, Contrast contrast, Index stride);

    Index stride() const { return stride_; }
    double samples() const;
    // That of a flat output's tau.
    double flat_sign() const { return contrast_ == Contrast::cube ? -1 : 1; }
    Response<S> respond(const Matrix<S> &b) const;

    // Whether the kurtoses of the sources in b * y add up to less than zero. Their sum does not
    // depend on how well the rows of b have found them.
    bool is_mostly_flat(const Matrix<S> &b) const;

    // An iteration can come to rest half-way between two sources. Turns each pair of rows of b that
    // is better off 45 degrees away, and returns those pairs.
    Pairs escape_saddles(Matrix<S> &b, const std::vector<Strength> &strengths) const;

  private:
    Pass pass(Index sums, Index scratch_rows) const;
    Pairs dependent_pairs(const Matrix<S> &b) const;

    Job &job_;
    Contrast contrast_;
    Index stride_;
    Matrix<S> covariance_;        // E[y y^H], which is not quite I on a subsample
    Matrix<S> pseudo_covariance_; // E[y y^T], of complex outputs only
};

} // namespace bss
