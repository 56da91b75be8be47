#include "src/sweep.hpp"

#include <limits>

namespace bss {
namespace {

// A chunk should outweigh handing it to a thread, and clearing and adding its sums.
constexpr double least_chunk_cost = 3e5;
constexpr double chunk_cost_per_sum = 2000;

// Progress is shown between rounds of chunks, and threads wait there for the slowest.
constexpr Index chunks_per_thread = 32;
constexpr Index partials_per_thread = 2 << 20; // bytes

// The tiles of each chunk.
class Chunks {
  public:
    explicit Chunks(const Sweep &sweep) : tiles_(sweep.tiling.tiles()) {
        const double cost =
            std::max(least_chunk_cost, chunk_cost_per_sum * static_cast<double>(sweep.sums));
        size_ = static_cast<Index>(std::clamp(std::ceil(cost / sweep.tile_cost), 1.0, 32.0));
        if (tiles_ >= 0) {
            // An even number of like chunks keeps two threads busy to the end.
            const bool worth_two = static_cast<double>(tiles_) * sweep.tile_cost > least_chunk_cost;
            count_ = std::min(tiles_, round_up(ceil_div(tiles_, size_), worth_two ? 2 : 1));
        }
    }

    Index size() const { return size_; }
    Index first_tile(Index chunk) const {
        return tiles_ < 0 ? chunk * size_
                          : tiles_ / count_ * chunk + tiles_ % count_ * chunk / count_;
    }

    // The chunks that start before the end of the samples, as far as that is known.
    Index count(const Sweep &sweep) const {
        if (tiles_ >= 0) {
            return count_;
        }
        const Index samples = sweep.source->samples();
        return samples < 0 ? std::numeric_limits<Index>::max()
                           : ceil_div(samples, size_ * sweep.tiling.span());
    }

  private:
    Index tiles_;
    Index size_;
    Index count_ = 0;
};

} // namespace

Tiling::Tiling(const Share &share, Index length, Index subsample)
    : step_(strip * std::max<Index>(subsample, 1)),
      first_(round_up(share.offset / strip * strip, step_) - share.offset),
      strips_per_tile_(length / strip), count_(share.count) {}

Index Tiling::tiles() const {
    return count_ <= 0 ? count_ : ceil_div(std::max<Index>(0, count_ - first_), span());
}

Selection Tiling::select(Index tile, Index samples, Index tiles) const {
    const Index left = samples < 0 ? tiles * span() : std::max<Index>(0, samples - start(tile));
    const Index strips = std::min(tiles * strips_per_tile_, ceil_div(left, step_));
    return step_ == strip ? Selection{start(tile), strips * strip}
                          : Selection{start(tile), strip, strips, step_};
}

void Sweeper::add_partials(Index chunks, Index stride, Index count, double *sums) {
    const Index piece = std::max<Index>(1024, 32768 / chunks);
    context_.pool.run(ceil_div(count, piece), [&](Index index, Index) {
        const Index end = std::min(count, (index + 1) * piece);
        for (Index chunk = 0; chunk < chunks; ++chunk) {
            const double *partial = partials_.as<double>() + chunk * stride;
            for (Index k = index * piece; k < end; ++k) {
                sums[k] += partial[k];
            }
        }
    });
}

double Sweeper::run(const Sweep &sweep, double *sums) {
    const Chunks chunks(sweep);
    const Index stride = round_up(sweep.sums + 1, 2 * cache_line / sizeof(double));
    const Index partial_bytes = stride * sizeof(double);
    const Index workspace_bytes = round_up(sweep.workspace_bytes, 2 * cache_line);
    budget_.require(static_cast<double>(2 * partial_bytes + workspace_bytes));

    const Index threads =
        std::clamp<Index>((budget_.left() - partial_bytes) / (partial_bytes + workspace_bytes), 1,
                          sweep.in_order ? 1 : context_.pool.threads());
    Index per_thread =
        std::min(partials_per_thread, budget_.left() / (4 * threads)) / partial_bytes;
    if (sweep.source != nullptr) {
        per_thread = std::min(per_thread, sweep.source->window_limit() /
                                              (threads * chunks.size() * sweep.tiling.length()));
        sweep.source->rewind();
    }
    // A round of `threads` chunks wakes no more threads than have a workspace.
    const bool all_threads = threads == context_.pool.threads();
    const Index round =
        std::min(chunks.count(sweep),
                 threads * std::clamp<Index>(per_thread, 1, all_threads ? chunks_per_thread : 1));
    context_.workspaces.reserve(std::min(threads, round) * workspace_bytes);
    partials_.reserve(round * partial_bytes);

    std::fill_n(sums, sweep.sums, 0.0);
    double weight = 0;
    for (Index first = 0; first < chunks.count(sweep); first += round) {
        const auto total = static_cast<double>(chunks.count(sweep));
        context_.show_progress(sweep.stage, static_cast<double>(first) / total);
        std::span<const Run> runs;
        if (sweep.source != nullptr) {
            const Index last = std::min(first + round, chunks.count(sweep));
            const Index tile = chunks.first_tile(first);
            runs = sweep.source->window(
                sweep.tiling.select(tile, -1, chunks.first_tile(last) - tile), sweep.history);
        }
        const Index count = std::min(round, chunks.count(sweep) - first);
        if (count <= 0) {
            break;
        }
        context_.pool.run(count, [&](Index index, Index thread) {
            double *partial = partials_.as<double>() + index * stride;
            std::byte *workspace = context_.workspaces.as<std::byte>() + thread * workspace_bytes;
            std::fill_n(partial, sweep.sums + 1, 0.0);
            const Index end = chunks.first_tile(first + index + 1);
            for (Index tile = chunks.first_tile(first + index); tile < end; ++tile) {
                partial[sweep.sums] += sweep.visit(tile, runs, workspace, partial);
            }
        });
        add_partials(count, stride, sweep.sums, sums);
        for (Index index = 0; index < count; ++index) {
            weight += partials_.as<double>()[index * stride + sweep.sums];
        }
    }
    // The next pass reuses these, unless a solver could miss the room.
    if (context_.workspaces.capacity() + partials_.capacity() > budget_.left() / 32) {
        context_.workspaces = {};
        partials_ = {};
    }
    return weight;
}

} // namespace bss
