// What the streaming stages share: a window, its subspace, and a set of rows that turn the channels
// into signals which keep their order and sign while the window moves.
#pragma once

#include "common/stage.hpp"
#include "streams/subspace.hpp"

namespace bss::streams {

inline constexpr bss_option memory_option =
    real_option("memory", "200000", {2, 1e15},
                "the samples in the window once it has grown, which is 1 / lambda; shorter follows "
                "changes sooner, and longer separates better");

inline constexpr bss_option update_option =
    integer_option("update", "auto", {1, 1e6, "auto"},
                   "the samples between solutions; auto is 256, and more from 23 outputs up");

template <class S> class Tracker : public Learner {
  public:
    Tracker(Job &job, const bss_stream_setup &setup);

    Index update() const override { return update_; }
    double memory() const override { return memory_; }
    void forget() noexcept override { window_.forget(); }

    // For the report of a fit. Most learners follow the samples, and have nothing to converge to.
    virtual bool has_converged() const { return true; }
    virtual bss_interference_fn interference() const = 0;

  protected:
    Index outputs() const { return rows_.rows(); }
    const Window<S> &window() const { return window_; }

    // The signals are rows * (x - mean). Those beyond the rank are zero.
    Matrix<S> &rows() { return rows_; }
    bool is_live(Index signal) const;

    // Adds a block to the window, and moves the rows as little as makes the signals exactly white.
    void whiten(const Tile<double> &block);

    // For rows that learn to whiten by themselves: moves them only to keep them in the subspace, or
    // if the rank has changed or they have run away.
    void watch(const Tile<double> &block);

    // The last block's signals, laid out like a tile.
    void write_signals(Rows<double> signals);

    // The matrix that best rebuilds x - mean from white signals.
    void write_mixing(Matrix<S> &mixing);

    // The estimate whose outputs are these rows, scaled to unit variance.
    bss_estimate estimate(const Matrix<S> &unscaled);

    Vector kurtosis_;

  private:
    void observe(const Tile<double> &block);

    double memory_;
    Index update_;
    Window<S> window_;
    Subspace<S> subspace_;
    Orthonormalizer<S> orthonormalize_;
    Matrix<S> rows_, unmixing_;
    Matrix<S> coordinates_; // of the rows, in the subspace's white coordinates
    Matrix<> on_parts_;
};

} // namespace bss::streams
