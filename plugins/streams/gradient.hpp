// The serial update of Cardoso and Laheld, with y = B x and a nonlinearity g = g(y):
//   B <- B - step [(y y^H - I) / (1 + step y^H y) + (g y^H - y g^H) / (1 + step |y| |g|)] B.
// Theirs has |y^H g| for |y| |g|, which bounds a step only if every output's g has one sign.
// It is EASI, and with g = 0 it is the whitener that the GWFOE paper puts before AIJO and AJO.
#pragma once

#include "common/stage.hpp"
#include "streams/algebra.hpp"

namespace bss::streams {

inline constexpr double largest_step = 0.1;

inline constexpr bss_option whitener_option =
    word_option("whitener", "exact", "exact gradient",
                "whiten from the covariance of the window, or sample by sample as the paper does");

inline constexpr bss_option whitener_step_option =
    real_option("step", "0.005", {1e-9, largest_step}, "alpha, for whitener=gradient");

template <class S> class RelativeGradient {
  public:
    explicit RelativeGradient(const Matrix<S> &rows)
        : y_(rows.rows()), g_(y_), from_y_(y_), from_g_(y_), transposed_(rows.rows(), rows.rows()),
          rows_before_(rows) {}

    // Runs over the signals that `rows` make of a block, replaces each sample by its output, and
    // leaves the last B in `rows`. nonlinearity(y, step, g) sets g.
    template <class Nonlinearity>
    void run(Rows<double> signals, const Tile<double> &block, double step, Matrix<S> &rows,
             Nonlinearity &&nonlinearity) {
        const Index n = rows.rows();
        set_identity(transposed_);
        for (Index t = 0; t < block.length && block.weights[t] > 0; ++t) {
            std::fill(y_.begin(), y_.end(), 0);
            for (Index k = 0; k < n; ++k) {
                add_row(y_.data(), sample_at<S>(signals, k, t), transposed_.row(k), n);
            }
            for (Index i = 0; i < n; ++i) {
                set_sample(signals, i, t, y_[i]);
            }
            const double weighted_step = std::min(step * block.weights[t], largest_step);
            nonlinearity(y_, weighted_step, g_);
            descend(weighted_step);
        }
        std::swap(rows, rows_before_);
        fill(rows, 0);
        for (Index i = 0; i < n; ++i) {
            for (Index k = 0; k < n; ++k) {
                add_row(rows.row(i), transposed_(k, i), rows_before_.row(k), rows.cols());
            }
        }
    }

    void whiten(Rows<double> signals, const Tile<double> &block, double step, Matrix<S> &rows) {
        run(signals, block, step, rows, [](const auto &, double, auto &) {});
    }

  private:
    // The bracket has rank two, apart from I, so each column of B takes two inner products.
    void descend(double step) {
        const Index n = std::ssize(y_);
        const double y_power = std::real(inner(y_.data(), y_.data(), n));
        const double g_power = std::real(inner(g_.data(), g_.data(), n));
        const double whitening = step / (1 + step * y_power);
        const double turning = step / (1 + step * std::sqrt(y_power * g_power));
        for (Index i = 0; i < n; ++i) {
            from_y_[i] = -whitening * y_[i] - turning * g_[i];
            from_g_[i] = turning * y_[i];
        }
        for (Index k = 0; k < n; ++k) {
            S *column = transposed_.row(k);
            const S along_y = inner(column, y_.data(), n);
            const S along_g = inner(column, g_.data(), n);
            for (Index i = 0; i < n; ++i) {
                column[i] = (1 + whitening) * column[i] + times(along_y, from_y_[i]) +
                            times(along_g, from_g_[i]);
            }
        }
    }

    std::vector<S> y_, g_, from_y_, from_g_;
    Matrix<S> transposed_; // of the change in B since the block began
    Matrix<S> rows_before_;
};

} // namespace bss::streams
