#include "gwfoe/signals.hpp"

#include "common/fourth_moments.hpp"

namespace bss::gwfoe {
namespace {

void add_tile_of_sources(const Tile<double> &tile, double *sums) {
    add_source_moments(tile.y, tile.weights, tile.length, sums);
}

} // namespace

template <class Kernel> Sums TurningSamples::turn_and_run(Index sums, Kernel kernel) {
    const Pass pass{.sums = sums, .flags = BSS_PASS_IN_PLACE, .cost = 12.0 * job_.components()};
    Sums totals = job_.pass(pass, [&](const Tile<double> &tile, double *partial) {
        turn_samples(tile.y, tile.length, waiting_pairs_, waiting_turns_);
        kernel(tile, partial);
    });
    waiting_pairs_.clear();
    return totals;
}

void TurningSamples::measure(std::span<const Pair> pairs, std::span<PairMoments> moments) {
    const Sums sums =
        turn_and_run(sums_per_pair * std::ssize(pairs), [&](const Tile<double> &tile, double *to) {
            add_pair_moments(tile.y, tile.weights, tile.length, pairs, to);
        });
    for (std::size_t table = 0; table < pairs.size(); ++table) {
        moments[table] = pair_moments(&sums.totals[sums_per_pair * table], sums.weight);
    }
}

void TurningSamples::turn(std::span<const Pair> pairs, std::span<const Turn> turns) {
    waiting_pairs_.assign(pairs.begin(), pairs.end());
    waiting_turns_.assign(turns.begin(), turns.end());
}

Sums TurningSamples::source_moments(const Matrix<> & /*rotation*/) {
    return turn_and_run(sums_per_source * job_.components(), add_tile_of_sources);
}

TurningMoments::TurningMoments(Job &job) : MomentTensor(job, job.components()), job_(job) {
    const FourthMoments moments(job.components());
    const Pass pass{.sums = moments.size(),
                    .scratch_rows = moments.scratch_rows(),
                    .cost = static_cast<double>(moments.size())};
    const Sums sums = job.pass(pass, [&](const Tile<double> &tile, double *totals) {
        moments.add(tile.y, tile.unweighted ? nullptr : tile.weights, tile.length, tile.scratch,
                    totals);
    });
    for_each([&](Index i, Index j, Index k, Index l, double &moment) {
        moment = sums.mean(moments.index(i, j, k, l));
    });
}

Sums TurningMoments::source_moments(const Matrix<> &rotation) {
    const Index n = rotation.rows();
    return job_.pass({.sums = sums_per_source * n, .cost = 6.0 * n}, rotation, add_tile_of_sources);
}

} // namespace bss::gwfoe
