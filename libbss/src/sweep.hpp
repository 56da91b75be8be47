// Spreads the tiles of a pass over threads. Tiles are grouped in chunks, each with sums of its own,
// which are added in order. The chunks do not depend on the threads, so neither does the result.
#pragma once

#include "numerics/aligned.hpp"
#include "src/budget.hpp"
#include "src/context.hpp"
#include "src/tiles.hpp"

#include <functional>

namespace bss {

// Which samples this rank has. The counts are -1 during the first pass.
struct Share {
    Index offset = 0;
    Index count = -1;
    Index largest = -1;    // the count of any rank
    bool weighted = false; // some weight is not 1
};

// Which strips make up each tile.
class Tiling {
  public:
    Tiling(const Share &share, Index length, Index subsample);

    Index tiles() const; // -1 if not known
    Index length() const { return strips_per_tile_ * strip; }
    Index span() const { return strips_per_tile_ * step_; }
    Index start(Index tile) const { return first_ + tile * span(); }

    // `samples` is this rank's count, or -1 if its end has not been seen.
    Selection select(Index tile, Index samples, Index tiles = 1) const;

  private:
    Index step_; // in samples, from one strip to the next
    Index first_;
    Index strips_per_tile_;
    Index count_;
};

struct Sweep {
    Tiling tiling;
    Index sums;
    double tile_cost; // in multiply-adds
    Index workspace_bytes;
    bool in_order;
    const char *stage;
    Source *source = nullptr; // null if `visit` needs no runs
    Index history = 0;

    // Adds a tile's terms to `sums`, and returns its weight. It may not throw.
    std::function<double(Index tile, std::span<const Run> runs, std::byte *workspace, double *sums)>
        visit = {};
};

class Sweeper {
  public:
    Sweeper(bss_context &context, const Budget &budget) : context_(context), budget_(budget) {}

    // Sets `sums` to the totals over all tiles, and returns their weight.
    double run(const Sweep &sweep, double *sums);

  private:
    void add_partials(Index chunks, Index stride, Index count, double *sums);

    bss_context &context_;
    const Budget &budget_;
    AlignedBytes partials_;
};

} // namespace bss
