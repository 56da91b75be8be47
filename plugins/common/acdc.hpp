// AC-DC minimises the sum over a set of |M_k - A diag(lambda_k) A^H|^2, in turn over the columns of
// A and over the diagonals.
#pragma once

#include "common/table.hpp"

#include <functional>

namespace bss {

// The matrices M_k, and the two products with them that take most of the time.
class AcdcSet {
  public:
    // One packed matrix to a row, times the root of its weight.
    AcdcSet(Job &job, Matrix<> matrices);

    const Matrix<> &matrices() const { return matrices_; }
    double energy() const { return energy_; } // the sum of squares

    // (l, k): v M_k v^H, for the row v of m.
    template <class S> Matrix<> forms(const Matrix<S> &m) const;
    // Row l is the sum of coefficients(l, k) M_k.
    Matrix<> combinations(const Matrix<> &coefficients) const;

  private:
    Job &job_;
    Matrix<> matrices_;
    Table padded_;
    double energy_;
};

template <class S> struct DiagonalFit {
    Matrix<S> columns; // A^H, with rows of unit length
    Matrix<> lambda;   // (l, k): entry l of lambda_k
    double cost;       // infinite if the columns are linearly dependent
};

// The DC phase: the best diagonals for these columns, whose lengths do not matter.
template <class S> DiagonalFit<S> fit_diagonals(const AcdcSet &set, Matrix<S> columns);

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
AcdcOutcome acdc(const AcdcSet &set, DiagonalFit<S> &fit, AcdcLimits limits,
                 const std::function<bool(Index)> &proceed = {});

} // namespace bss
