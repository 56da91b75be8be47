// The distinct fourth moments of n signals.
//
// A fourth moment is the product of two pairs. Real moments with i <= j <= k <= l pair (i, j),
// ordered by j, with (k, l), ordered by k: a staircase that covers a sixth of all products of
// pairs. Complex moments pair the packed entries (k, l) of y y^H with the real parts of the entries
// (i, j) that have j <= l: another staircase, with one product for each distinct real number.
#pragma once

#include "numerics/packing.hpp"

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

    // For real signals: which sum is that of y_i y_j y_k y_l, with the indices in any order.
    Index index(Index i, Index j, Index k, Index l) const {
        sort_indices(i, j, k, l);
        return row_starts_[k * n_ - k * (k + 1) / 2 + l] + j * (j + 1) / 2 + i;
    }

    // The sum of y_i y_j conj(y_k y_l).
    template <class S> S sum(const double *sums, Index i, Index j, Index k, Index l) const {
        if constexpr (is_complex<S>) {
            return std::max(i, j) <= std::max(k, l)
                       ? complex_sum(sums, i, j, std::min(k, l), std::max(k, l))
                       : std::conj(complex_sum(sums, k, l, std::min(i, j), std::max(i, j)));
        } else {
            return sums[index(i, j, k, l)];
        }
    }

  private:
    // A few rows of the staircase, all as wide as the widest.
    struct Band {
        Index first_row, rows, width;
        Index start; // among the sums
    };

    // Where l is the largest index. Each of the other three can be its partner, and each such
    // product is the mean of two of the three moments that have conj(y_l).
    Complex complex_sum(const double *sums, Index i, Index j, Index k, Index l) const {
        const auto product = [&](Index partner, Index a, Index b) {
            const Index *starts = &row_starts_[packed_index<Complex>(partner, l)];
            const double *column = sums + packed_index<double>(std::min(a, b), std::max(a, b));
            return Complex(column[starts[0]], partner < l ? column[starts[1]] : 0);
        };
        return product(i, j, k) + product(j, i, k) - product(k, i, j);
    }

    Index n_;
    Index size_ = 0;
    std::vector<Pair> rows_;
    std::vector<Pair> columns_;
    std::vector<Band> bands_;
    std::vector<Index> row_starts_;
};

} // namespace bss
