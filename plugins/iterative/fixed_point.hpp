// FastICA's iteration on the rows of a unitary matrix b, for the outputs b * y of a white state.
#pragma once

#include "iterative/contrast.hpp"

namespace bss {

using RowList = std::vector<Index>;

// What a step does with a row that sees mostly noise.
enum class Lost {
    jumps,      // as in the textbook
    hesitates,  // it turns only part of the way
    seeks_flat, // it also heads for flat outputs alone, which a few outliers cannot feign
};

template <class S> class FixedPoint {
  public:
    explicit FixedPoint(Matrix<S> start);

    // One step on some of the rows, inside the space that they span. Returns the rotation.
    Matrix<S> step(const ContrastProbe<S> &probe, const RowList &rows, Lost lost);

    // A flat source that is spread over spiky rows, or the reverse, makes each step a reflection in
    // its direction, which the next undoes. If this step was one, gives that direction a row.
    bool break_cycle(const Matrix<S> &step, const RowList &rows);

    // Turns the pairs among these rows that rest at a saddle, and returns their rows.
    RowList escape_saddles(const ContrastProbe<S> &probe, const RowList &rows);

    // Mixes these rows thoroughly, in a fixed way.
    void shuffle(const RowList &rows);

    Matrix<S> picked(const RowList &rows) const; // of b
    RowList all_rows() const;
    double criterion() const; // the sum of |tau|

    Matrix<S> b;
    Index iterations = 0;

    // For each row, as of its last step.
    std::vector<Strength> strengths;
    Vector changes; // 1 - |cos| of the angle that it turned by
    Vector interference;
};

} // namespace bss
