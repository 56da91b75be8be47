// The memory of L-BFGS: it turns a gradient into a search direction. Callers own the line search.
#pragma once

#include "numerics/matrix.hpp"

#include <deque>

namespace bss {

template <class S = double> class Lbfgs {
  public:
    explicit Lbfgs(std::size_t capacity) : capacity_(capacity) {}

    bool empty() const { return pairs_.empty(); }
    void clear() { pairs_.clear(); }

    // Keeps an accepted step and the change of gradient that it caused, if they curve upward.
    void remember(Matrix<S> step, Matrix<S> change) {
        const double curvature = dot(step, change);
        if (!(curvature > 0)) {
            return;
        }
        pairs_.push_back({std::move(step), std::move(change), curvature});
        if (pairs_.size() > capacity_) {
            pairs_.pop_front();
        }
    }

    // A direction of descent. precondition(m) applies an approximate inverse Hessian to m.
    template <class Precondition>
    Matrix<S> direction(Matrix<S> gradient, Precondition precondition) const {
        Vector shares(pairs_.size());
        for (std::size_t k = pairs_.size(); k-- > 0;) {
            shares[k] = dot(pairs_[k].step, gradient) / pairs_[k].curvature;
            gradient.add(-shares[k], pairs_[k].change);
        }
        Matrix<S> ascent = precondition(gradient);
        for (std::size_t k = 0; k < pairs_.size(); ++k) {
            ascent.add(shares[k] - dot(pairs_[k].change, ascent) / pairs_[k].curvature,
                       pairs_[k].step);
        }
        return -1.0 * std::move(ascent);
    }

    // The same, with the preconditioner scaled to the curvature that the last step met. Recordings
    // have long shallow valleys, along which formulas for independent sources overrate it.
    template <class Precondition>
    Matrix<S> scaled_direction(const Matrix<S> &gradient, Precondition precondition) const {
        double scale = 1;
        if (!pairs_.empty()) {
            const Pair &last = pairs_.back();
            scale =
                std::clamp(last.curvature / dot(last.change, precondition(last.change)), 0.5, 4.0);
        }
        return direction(gradient, [&](const Matrix<S> &m) { return scale * precondition(m); });
    }

  private:
    struct Pair {
        Matrix<S> step;
        Matrix<S> change;
        double curvature;
    };

    std::size_t capacity_;
    std::deque<Pair> pairs_;
};

} // namespace bss
