// Makes the rows of a matrix orthonormal while moving each as little as it can, so that the outputs
// that they stand for keep their order and sign.
#pragma once

#include "streams/algebra.hpp"

namespace bss::streams {

template <class S> class Orthonormalizer {
  public:
    explicit Orthonormalizer(Index rows) : done_(rows) {}

    // Leaves `count` orthonormal rows within the first `dimensions` columns, and zeros in the rest.
    // Where too few rows are independent, the first free ones take new directions.
    void operator()(Matrix<S> &rows, Index count, Index dimensions) {
        std::fill(done_.begin(), done_.end(), false);
        for (Index i = 0; i < rows.rows(); ++i) {
            if (!std::isfinite(row_power(rows, i))) {
                std::fill_n(rows.row(i), rows.cols(), 0);
            }
        }
        for (Index step = 0; step < count; ++step) {
            const Index next = next_row(rows);
            if (!settle(rows, next)) {
                std::fill_n(rows.row(next), rows.cols(), 0);
                rows(next, least_covered(rows, dimensions)) = 1;
                settle(rows, next);
            }
            done_[next] = true;
            for (Index i = 0; i < rows.rows(); ++i) {
                if (!done_[i]) {
                    remove_from(rows, i, next);
                }
            }
        }
        for (Index i = 0; i < rows.rows(); ++i) {
            if (!done_[i]) {
                std::fill_n(rows.row(i), rows.cols(), 0);
            }
        }
    }

  private:
    // A source that suddenly grows leaks into every output, and belongs to the one where it is
    // strongest. Otherwise rows keep one order, or they would wander from block to block.
    Index next_row(const Matrix<S> &rows) const {
        constexpr double clearly_stronger = 2;
        Index chosen = -1;
        double to_beat = -1;
        for (Index i = 0; i < rows.rows(); ++i) {
            if (!done_[i] && row_power(rows, i) > to_beat) {
                chosen = i;
                to_beat = clearly_stronger * row_power(rows, i);
            }
        }
        return chosen;
    }

    static void remove_from(Matrix<S> &rows, Index i, Index unit) {
        const S overlap = inner(rows.row(i), rows.row(unit), rows.cols());
        add_row(rows.row(i), -overlap, rows.row(unit), rows.cols());
    }

    // Clears the row of what rounding has left of the finished ones, and scales it to unit length.
    // False if that leaves too little of it.
    bool settle(Matrix<S> &rows, Index i) const {
        const double before = row_power(rows, i);
        for (Index unit = 0; unit < rows.rows(); ++unit) {
            if (done_[unit]) {
                remove_from(rows, i, unit);
            }
        }
        const double after = row_power(rows, i);
        if (!(after > 1e-8 * before)) {
            return false;
        }
        scale_row(rows.row(i), 1 / std::sqrt(after), rows.cols());
        return true;
    }

    Index least_covered(const Matrix<S> &rows, Index dimensions) const {
        Index chosen = 0;
        double least = std::numeric_limits<double>::infinity();
        for (Index k = 0; k < dimensions; ++k) {
            double covered = 0;
            for (Index i = 0; i < rows.rows(); ++i) {
                covered += done_[i] ? power(rows(i, k)) : 0;
            }
            if (covered < least) {
                least = covered;
                chosen = k;
            }
        }
        return chosen;
    }

    std::vector<char> done_;
};

} // namespace bss::streams
