// The pass engine: the one place where a fit touches samples.
#pragma once

#include "src/sweep.hpp"

namespace bss {

class Engine {
  public:
    Engine(bss_context &context, Source &source, Budget &budget)
        : source_(source), budget_(budget), sweeper_(context, budget) {}

    Preparation preparation;
    Share share;
    const char *stage = ""; // for progress

    // Runs a pass over outer * outputs, where an empty `outer` is the identity. Sets `sums` to this
    // rank's totals, and returns the weight that they cover.
    double run(const bss_pass &pass, const Matrix<> &outer, double *sums);

    // The outputs become matrix * outputs. They start as the centred channels.
    void apply(const Matrix<> &matrix);
    const Matrix<> &unmixing() const { return unmixing_; } // empty for the identity

    // Whether float tiles are at hand, or would hold every digit that the samples have.
    bool suits_floats() const;
    void drop_copy();
    void drop_altered_copy();

  private:
    // The tiles of what the outputs once were. Each has its weights as a last row, if they vary.
    struct WorkingCopy {
        Index type = 0;
        Index rows = 0;
        Index length = 0; // of a tile
        Index bytes = 0;  // held in the budget
        bool has_weights = false;
        bool is_altered = false;
        Matrix<> since; // turns it into the outputs
        AlignedBytes tiles;

        template <class Real> Rows<Real> tile(Index index) const {
            const Index stride = tile_stride<Real>(length);
            return {tiles.as<Real>() + index * (rows + has_weights) * stride, rows, stride};
        }
    };

    template <class Real> double run_as(const bss_pass &pass, const Matrix<> &outer, double *sums);
    template <class Real>
    double over_source(const bss_pass &pass, const Matrix<> &matrix, double *sums);
    template <class Real>
    double over_copy(const bss_pass &pass, const Matrix<> &matrix, double *sums);
    template <class Real> void make_copy(bool required);
    Index rows_of(const Matrix<> &matrix) const;

    Source &source_;
    Budget &budget_;
    Sweeper sweeper_;
    Matrix<> unmixing_;
    WorkingCopy copy_;
};

} // namespace bss
