// The serial update of Cardoso and Laheld, with y = B x and a nonlinearity g = g(y):
//   B <- B - step [(y y^H - I) / (1 + step y^H y) + (g y^H - y g^H) / (1 + step |y| |g|)] B.
// Theirs has |y^H g| for |y| |g|, which bounds a step only if every output's g has one sign.
// It is EASI, and with g = 0 it is the whitener that the GWFOE paper puts before AIJO and AJO.
#pragma once

#include "common/stage.hpp"
#include "streams/algebra.hpp"
#include "streams/gradient_kernel.hpp"
#include "streams/strips.hpp"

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
        : n_(rows.rows()), length_(round_up(parts * n_, 8)), x_(parts, n_),
          products_(parts, length_), columns_(n_, length_), along_(2 * parts, length_),
          towards_(2 * parts, length_), rows_before_(rows) {}

    // Runs over the signals that `rows` make of a block, replaces each sample by its output, and
    // leaves the last B in `rows`. nonlinearity(y, step, g) sets g.
    template <class Nonlinearity>
    void run(Rows<double> signals, const Tile<double> &block, double step, Matrix<S> &rows,
             Nonlinearity &&nonlinearity) {
        for (Index k = 0; k < n_; ++k) {
            std::ranges::fill(entries(columns_, k), 0);
            entries(columns_, k)[k] = 1;
        }
        for (Index t = 0; t < block.length && block.weights[t] > 0; ++t) {
            separate(signals, t);
            const double weighted_step = std::min(step * block.weights[t], largest_step);
            nonlinearity(y(), weighted_step, g());
            descend(weighted_step);
        }
        std::swap(rows, rows_before_);
        fill(rows, 0);
        for (Index i = 0; i < n_; ++i) {
            for (Index k = 0; k < n_; ++k) {
                add_row(rows.row(i), entries(columns_, k)[i], rows_before_.row(k), rows.cols());
            }
        }
    }

    void whiten(Rows<double> signals, const Tile<double> &block, double step, Matrix<S> &rows) {
        run(signals, block, step, rows, [](auto, double, auto) {});
    }

  private:
    static constexpr Index parts = parts_of<S>;

    std::span<S> entries(const Strips &strips, Index row) const {
        return {reinterpret_cast<S *>(strips.row(row)), static_cast<std::size_t>(n_)};
    }
    std::span<S> y() const { return entries(along_, 0); }
    std::span<S> g() const { return entries(along_, 1); }

    static Complex times_i(Complex value) { return {-value.imag(), value.real()}; }

    void separate(Rows<double> signals, Index t) {
        for (Index row = 0; row < signals.count; ++row) {
            x_.data()[row] = signals[row][t];
        }
        multiply(x_.real_rows(), columns_.real_rows(), length_, products_.real_rows());
        for (Index i = 0; i < n_; ++i) {
            y()[i] = entries(products_, 0)[i];
            if constexpr (is_complex<S>) {
                y()[i] += times_i(entries(products_, 1)[i]);
            }
            set_sample(signals, i, t, y()[i]);
        }
    }

    // The bracket has rank two, apart from I, so each column of B takes two inner products. The
    // imaginary part of a complex one is the real part of that with i y or i g.
    void descend(double step) {
        const double y_power = std::real(inner(y().data(), y().data(), n_));
        const double g_power = std::real(inner(g().data(), g().data(), n_));
        const double whitening = step / (1 + step * y_power);
        const double turning = step / (1 + step * std::sqrt(y_power * g_power));
        for (Index i = 0; i < n_; ++i) {
            entries(towards_, 0)[i] = -whitening * y()[i] - turning * g()[i];
            entries(towards_, 1)[i] = turning * y()[i];
        }
        if constexpr (is_complex<S>) {
            for (const Index r : {0, 1}) {
                std::ranges::transform(entries(along_, r), entries(along_, r + 2).begin(), times_i);
                std::ranges::transform(entries(towards_, r), entries(towards_, r + 2).begin(),
                                       times_i);
            }
        }
        update_rows(columns_.real_rows(), 1 + whitening, along_.real_rows(), towards_.real_rows(),
                    length_);
    }

    Index n_;
    Index length_;    // of n entries, in doubles and padded for the kernel
    Matrix<> x_;      // the parts of one sample
    Strips products_; // of B with each part
    Strips columns_;  // of the change in B since the block began
    Strips along_, towards_;
    Matrix<S> rows_before_;
};

} // namespace bss::streams
