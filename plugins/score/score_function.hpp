// A learned estimate of an output's score, -p'(y) / p(y), and the histogram that it is learned
// from.
#pragma once

#include "numerics/products.hpp"

#include <array>
#include <span>

namespace bss {

// (y - centre) / sqrt((y - centre)^2 + width^2)
struct SoftSign {
    double centre = 0;
    double width = 1;
};

// constant + linear * y + a weighted sum of soft signs. Outside the range that it was learned on,
// the slope of the linear term is 1, so that the density is a proper one.
struct ScoreFunction {
    static constexpr Index most_terms = 6;

    double constant = 0;
    double linear = 1;
    double lowest = 0;
    double highest = 0;
    Index terms = 0;
    std::array<SoftSign, most_terms> signs{};
    std::array<double, most_terms> weights{};

    // By how much E[score'] exceeds 1, its value for a Gaussian output of unit variance.
    double information = 0;
    double proven = 0; // the part of that which picking terms cannot have found in noise

    // E[score'] / E[score^2]. It is 1 for the true score, and more where smoothing holds the fit
    // back.
    double efficiency = 1;

    // Whether the histogram had about the mean and variance of the whole output, 0 and 1.
    bool typical = false;
};

// Bins of equal width in z / (|z| + 2), for z = (y - centre) / scale. They are narrow near the
// centre and cover the whole line.
struct Grid {
    static constexpr Index bins = 256;

    double centre = 0;
    double scale = 0.8; // the mean absolute deviation of the output
};

// Fits a score to the weights in the bins of `grid`, then moves the grid to suit them. It neither
// allocates nor throws.
ScoreFunction fit_score(std::span<const double> histogram, double samples, Index outputs,
                        Grid &grid);

// The kernels. Lengths are multiples of 16.

void add_to_histogram(const Grid &grid, const float *y, const float *weights, Index length,
                      double *histogram);

// Writes score(y) times the weights, and returns the weighted sum of its integral, -log p(y).
double apply_score(const ScoreFunction &score, const float *y, const float *weights, Index length,
                   float *values);

// Writes |values| / |y - centre|, rounded off at the centre: the weights of reweighted least
// squares.
void take_secants(const Grid &grid, const float *y, const float *values, Index length,
                  float *secants);

// Writes the soft sign and its slope, both times the weights.
void tabulate(SoftSign sign, const float *y, const float *weights, Index length, float *values,
              float *slopes);

// The weights, with those of columns that repeat their neighbour, or whose total power is under
// `least`, made negligible.
// Returns their sum.
double mute_columns(Rows<const float> y, const float *weights, Index length, float least,
                    float *muted);

} // namespace bss
