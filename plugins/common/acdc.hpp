// AC-DC minimises the sum over a set of |M_k - A diag(lambda_k) A^H|^2, in turn over the columns of
// A and over the diagonals. A set has one packed matrix to a row, times the root of its weight.
#pragma once

#include "numerics/matrix.hpp"

#include <functional>

namespace bss {

template <class S> struct DiagonalFit {
    Matrix<S> columns; // A^H, with rows of unit length
    Matrix<> lambda;   // (l, k): entry l of lambda_k
    double cost;       // infinite if the columns are linearly dependent
};

// The DC phase: the best diagonals for these columns, whose lengths do not matter.
template <class S> DiagonalFit<S> fit_diagonals(const Matrix<> &set, Matrix<S> columns);

struct AcdcLimits {
    double tolerance;
    Index max_sweeps;
};

struct AcdcOutcome {
    Index sweeps;
    bool converged;
};

// Improves the fit, whose cost never rises. It stops early if proceed(sweeps done) is false.
template <class S>
AcdcOutcome acdc(const Matrix<> &set, DiagonalFit<S> &fit, AcdcLimits limits,
                 const std::function<bool(Index)> &proceed = {});

} // namespace bss
