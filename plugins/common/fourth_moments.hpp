// The distinct fourth moments of n signals.
//
// A fourth moment is the product of two pairs. Real moments with i <= j <= k <= l pair (i, j),
// ordered by j, with (k, l), ordered by k: a staircase that covers a sixth of all products of
// pairs. Complex moments pair the packed entries of y y^H with each other, which makes a triangle.
// A third of it, where one pair's indices all lie below the other's, follows from the rest.
#pragma once

#include "numerics/matrix.hpp"

namespace bss {

inline void sort_indices(Index &i, Index &j, Index &k, Index &l) {
    const auto order = [](Index &low, Index &high) {
        const Index least = std::min(low, high);
        high = std::max(low, high);
        low = least;
    };
    order(i, j);
    order(k, l);
    order(i, k);
    order(j, l);
    order(j, k);
}

class FourthMoments {
  public:
    // The product of rows a and b, plus `sign` times that of rows c and d.
    struct Pair {
        std::int32_t a, b, c = 0, d = 0;
        double sign = 0;
    };

    explicit FourthMoments(Index n, bool is_complex = false);

    // How many sums there are. A few, at the edge of the staircase, are repeats.
    Index size() const { return size_; }
    Index scratch_rows() const;

    // Adds the moments of some columns, a multiple of 16, to the sums. Null weights are ones. It
    // neither allocates nor locks.
    template <class Real>
    void add(Rows<Real> y, const std::type_identity_t<Real> *weights, Index length,
             Rows<Real> scratch, double *sums) const;

    // For complex signals: fills in the sums that `add` leaves out.
    void complete(double *sums) const;

    // For real signals: which sum is that of y_i y_j y_k y_l, with the indices in any order.
    Index index(Index i, Index j, Index k, Index l) const {
        sort_indices(i, j, k, l);
        return row_starts_[k * n_ - k * (k + 1) / 2 + l] + j * (j + 1) / 2 + i;
    }

    // For complex signals: which sum is the product of two places in the packed form of y y^H,
    // without their factors of sqrt(2).
    Index index(Index p, Index q) const { return row_starts_[std::max(p, q)] + std::min(p, q); }

  private:
    // A few rows of the staircase, all as wide as the widest.
    struct Band {
        Index first_row, rows;
        Index begin, width; // the columns before `begin` are not summed
        Index start;        // among the sums
    };

    Index n_;
    Index size_ = 0;
    std::vector<Pair> rows_;
    std::vector<Pair> columns_;
    std::vector<Band> bands_;
    std::vector<Index> row_starts_;
};

} // namespace bss
