// Covariances of consecutive blocks, which separate sources whose power changes differently.
#include "common/second_moments.hpp"
#include "common/stage.hpp"
#include "numerics/packing.hpp"

#include <numeric>

namespace bss {
namespace {

// The sums for one block: the products of pairs of rows, then the weight of its samples.
Index sums_per_block(Index rows) { return rows * rows + 1; }

// Adds the columns from `begin` to `end` to one block's sums.
void add_columns(const Tile<double> &tile, Index begin, Index end, double *sums) {
    const Index rows = tile.y.count;
    const Index from = begin / length_multiple * length_multiple;
    const Index length = round_up(end, length_multiple) - from;
    sums[rows * rows] += std::reduce(tile.weights + begin, tile.weights + end);
    Tile<double> part = tile;
    part.y = tile.y.shifted(from);
    part.weights = tile.weights + from;
    part.length = length;
    if (length == end - begin) {
        add_second_moments(part, part.weights, sums);
        return;
    }

    // Whole vectors reach past the block, so the columns outside it get no weight.
    double *weights = tile.scratch[rows];
    std::fill_n(weights, length, 0);
    std::copy(tile.weights + begin, tile.weights + end, weights + begin - from);
    add_second_moments(part, weights, sums);
}

template <class S> void run(Job &job) {
    const Index rows = job.components() * parts_of<S>;
    const Index samples = job.state().samples;
    const Index count = job.integer("count");
    if (count > samples) {
        throw Error(BSS_ERROR_DATA, count, " blocks need as many samples, and there are ", samples);
    }

    // Sample t belongs to block floor(t * count / samples).
    const Pass pass{
        .sums = count * sums_per_block(rows), .scratch_rows = 1 + rows, .cost = 0.5 * rows * rows};
    const Sums sums = job.pass(pass, [=](const Tile<double> &tile, double *totals) {
        const Index columns = std::min(tile.length, samples - tile.first);
        for (Index begin = 0, end = 0; begin < columns; begin = end) {
            const Index block = (tile.first + begin) * count / samples;
            end = std::min(ceil_div((block + 1) * samples, count) - tile.first, columns);
            add_columns(tile, begin, end, totals + block * sums_per_block(rows));
        }
    });

    // A filter can leave a block with no samples.
    Vector shares;
    std::vector<Index> starts;
    for (Index at = 0; at < pass.sums; at += sums_per_block(rows)) {
        if (const double share = sums.mean(at + rows * rows); share > 0) {
            shares.push_back(share);
            starts.push_back(at);
        }
    }
    const Rows<double> set = job.add_matrices(BSS_SET_BLOCKS, std::ssize(shares), shares.data());
    for (Index k = 0; k < set.count; ++k) {
        const Matrix<> products = sums.symmetric_means(starts[k], rows);
        // The block's covariance, with a weight in the set of its share over the mean share.
        pack(std::sqrt(set.count / shares[k]) * from_part_products<S>(products), set[k]);
    }
}

constexpr std::array options{
    integer_option("count", "32", {2, 1e5},
                   "how many blocks of equal length to cut the samples into"),
};

const Stage stage({
    .name = "blocks",
    .help =
        "Adds the covariances of consecutive blocks to the set, for sources whose power changes",
    .needs = BSS_WHITE,
    .provides = BSS_MATRICES,
    .preserves = BSS_WHITE | BSS_SEPARATED,
    .options = options,
    .run = run<double>,
    .run_complex = run<Complex>,
});

} // namespace
} // namespace bss
