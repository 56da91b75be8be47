// What OFORIA needs to know about the outputs, from one pass.
#pragma once

#include "common/job.hpp"

namespace bss {

// Of one output, scaled to unit variance.
struct Source {
    double kurtosis;
    double spread; // the paper's l, less the squared skewness
    double colour; // how many samples are worth one independent sample: 1 for a white source
};

struct PairMoments {
    Matrix<> scaling;     // takes the outputs to y, of unit variance
    Matrix<> correlation; // E[y_i y_j]
    Matrix<> cubes;       // E[y_i^3 y_j]
    Matrix<> squares;     // E[y_i^2 y_j^2], if asked for
    std::vector<Source> sources;
};

PairMoments measure_pairs(Job &job, bool with_squares);

} // namespace bss
