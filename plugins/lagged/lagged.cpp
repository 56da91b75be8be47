// Covariances at time lags, which separate sources whose spectra differ, Gaussian ones too.
#include "common/lag_kernels.hpp"
#include "common/stage.hpp"
#include "numerics/packing.hpp"

namespace bss {
namespace {

// The sums for one lag: the products of all pairs of rows, then the weight that they had.
Index sums_per_lag(Index rows) { return rows * rows + 1; }

void add_lagged_products(const Tile<double> &tile, std::span<const double> lags, double *sums) {
    const Index rows = tile.y.count;
    // Columns of weight 0 are zero already, so a mask needs no weighted copy.
    const Rows<double> weighted = tile.unweighted ? tile.y : tile.scratch.slice(1, rows);
    double *weights = tile.scratch[0];
    for (const double value : lags) {
        const auto lag = static_cast<Index>(value);
        sums[rows * rows] += lagged_weights(tile.weights, lag, tile.length, weights);
        for (Index i = 0; i < rows && !tile.unweighted; ++i) {
            multiply_elements(tile.y[i], weights, tile.length, weighted[i]);
        }
        add_products(weighted, tile.y.shifted(-lag), tile.length, {sums, rows, rows});
        sums += sums_per_lag(rows);
    }
}

template <class S> void run(Job &job) {
    const Index n = job.components();
    const Index rows = n * parts_of<S>;
    const std::span<const double> lags = job.numbers("lags");
    const Index count = std::ssize(lags);
    const auto history = static_cast<Index>(*std::max_element(lags.begin(), lags.end()));
    if (history >= job.state().samples) {
        throw Error(BSS_ERROR_DATA, "a lag of ", history, " needs more samples than the ",
                    job.state().samples, " that there are");
    }

    const Pass pass{.sums = count * sums_per_lag(rows),
                    .scratch_rows = 1 + rows,
                    .history = history,
                    .cost = static_cast<double>(count * rows * rows)};
    const Sums sums = job.pass(pass, [=](const Tile<double> &tile, double *totals) {
        add_lagged_products(tile, lags, totals);
    });

    // A complex covariance gives two Hermitian matrices. The second, listed under the negative lag,
    // tells positive frequencies from negative ones.
    Vector listed(lags.begin(), lags.end());
    if constexpr (is_complex<S>) {
        std::transform(lags.begin(), lags.end(), std::back_inserter(listed), std::negate());
    }
    const Rows<double> set = job.add_matrices(BSS_SET_LAGGED, std::ssize(listed), listed.data());
    for (Index k = 0; k < count; ++k) {
        const double *totals = sums.totals.data() + k * sums_per_lag(rows);
        const double weight = totals[rows * rows];
        if (weight == 0) {
            throw Error(BSS_ERROR_DATA, "no segment is longer than the lag ", lags[k]);
        }
        const Matrix<S> r = (1 / weight) * from_part_products<S>(Matrix<>(rows, rows, totals));
        pack(r, set[k]);
        if constexpr (is_complex<S>) {
            pack(Matrix<S>::from(n, n, [&](Index i, Index j) { return Complex(0, -1) * r(i, j); }),
                 set[count + k]);
        }
    }
}

void expand_sobi(Job &job) {
    std::string lags;
    for (const double lag : job.numbers("lags")) {
        lags += text(lags.empty() ? "" : ", ", static_cast<Index>(lag));
    }
    job.expand(text("lagged(lags=[", lags, "]) | jade"));
}

constexpr std::array options{
    number_option(BSS_OPTION_INTEGERS, "lags", "1:12", {1, 65536},
                  "the lags in samples, such as 1:12 or [1:4, 8, 16]; 3 is that one lag alone"),
};

const Stage lagged({
    .name = "lagged",
    .help = "Adds covariances at time lags to the set, for sources whose spectra differ",
    .needs = BSS_WHITE,
    .provides = BSS_MATRICES,
    .preserves = BSS_WHITE | BSS_SEPARATED,
    .options = options,
    .run = run<double>,
    .run_complex = run<Complex>,
});

const Stage sobi({
    .name = "sobi",
    .help = "Second-order blind identification: short for lagged | jade",
    .provides = BSS_WHITE | BSS_SEPARATED,
    .traits = BSS_TRAIT_SHORTHAND,
    .options = options,
    .run = expand_sobi,
    .run_complex = expand_sobi,
});

} // namespace
} // namespace bss
