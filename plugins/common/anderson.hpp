// Anderson acceleration: from the last few steps of a slow iteration, it guesses where they lead.
#pragma once

#include "numerics/linalg.hpp"

#include <deque>
#include <optional>

namespace bss {

template <class S> class Anderson {
  public:
    explicit Anderson(std::size_t capacity) : capacity_(capacity) {}

    void clear() { history_.clear(); }

    // Takes note that the iteration maps `from` to `to`. Returns the affine combination of recent
    // results whose steps cancel best, unless this is the only one.
    std::optional<Matrix<S>> extrapolate(const Matrix<S> &from, const Matrix<S> &to) {
        history_.push_back({to - from, to});
        if (history_.size() > capacity_) {
            history_.pop_front();
        }
        const Index count = std::ssize(history_) - 1;
        if (count == 0) {
            return std::nullopt;
        }
        const Matrix<S> &step = history_.back().step;
        Matrix<> changes(count, std::ssize(step.reals()));
        for (Index k = 0; k < count; ++k) {
            const Matrix<S> change = step - history_[k].step;
            std::copy_n(change.reals().data(), changes.cols(), changes.row(k));
        }
        Matrix<> gram = times_adjoint(changes, changes);
        for (Index k = 0; k < count; ++k) {
            // The steps become linearly dependent as the iteration converges.
            gram(k, k) = gram(k, k) * (1 + 1e-12) + 1e-300;
        }
        const Matrix<> shares =
            solve(gram, changes * Matrix<>(changes.cols(), 1, step.reals().data()));
        Matrix<S> guess = to;
        for (Index k = 0; k < count; ++k) {
            guess.add(shares(k, 0), history_[k].result - to);
        }
        return guess;
    }

  private:
    struct Iteration {
        Matrix<S> step;
        Matrix<S> result;
    };

    std::size_t capacity_;
    std::deque<Iteration> history_;
};

} // namespace bss
