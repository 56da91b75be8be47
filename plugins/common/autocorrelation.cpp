#include "common/autocorrelation.hpp"

#include "common/lag_kernels.hpp"

namespace bss {

template <class S> Matrix<S> autocorrelations(Job &job, const Matrix<S> &matrix, Index order) {
    const Index n = matrix.rows();
    const Index lags = order + 1;
    constexpr Index parts = parts_of<S>;
    const Pass pass{.sums = n * parts * parts * lags,
                    .scratch_rows = 1,
                    .history = order,
                    .cost = 2.0 * n * parts * parts * lags};
    const Sums sums = job.pass(pass, matrix, [=](const Tile<double> &tile, double *totals) {
        // Adds the products of one row with the past of another, at every lag.
        const auto add = [&](Index now, Index past, double *at_lags) {
            if (tile.unweighted) {
                add_lagged_dots(tile.y[now], tile.y[past], lags, tile.length, at_lags);
                return;
            }
            for (Index lag = 0; lag < lags; ++lag) {
                double *weighted = tile.scratch[0];
                lagged_weights(tile.weights, lag, tile.length, weighted);
                multiply_elements(weighted, tile.y[now], tile.length, weighted);
                add_lagged_dots(weighted, tile.y[past] - lag, 1, tile.length, at_lags + lag);
            }
        };
        for (Index i = 0; i < n; ++i) {
            for (Index a = 0; a < parts; ++a) {
                for (Index b = 0; b < parts; ++b) {
                    add(a * n + i, b * n + i, totals + ((i * parts + a) * parts + b) * lags);
                }
            }
        }
    });
    return Matrix<S>::from(n, lags, [&](Index i, Index lag) {
        const auto of_parts = Matrix<>::from(parts, parts, [&](Index a, Index b) {
            return sums.mean(((i * parts + a) * parts + b) * lags + lag);
        });
        return from_part_products<S>(of_parts)(0, 0);
    });
}

// Levinson's recursion.
template <class S> std::vector<S> prediction_error_filter(const S *r, Index order) {
    std::vector<S> taps{1};
    double error = std::real(r[0]);
    for (Index m = 1; m <= order; ++m) {
        S unexplained = 0;
        for (Index k = 0; k < m; ++k) {
            unexplained += taps[k] * r[m - k];
        }
        const S reflection = -unexplained / error;
        error *= 1 - power(reflection);
        if (!(error > 1e-12 * std::real(r[0]))) {
            break;
        }
        taps.push_back(0);
        const std::vector<S> shorter = taps;
        for (Index k = 1; k <= m; ++k) {
            taps[k] += reflection * conjugate(shorter[m - k]);
        }
    }
    return taps;
}

template Matrix<double> autocorrelations(Job &, const Matrix<double> &, Index);
template Matrix<Complex> autocorrelations(Job &, const Matrix<Complex> &, Index);
template std::vector<double> prediction_error_filter(const double *, Index);
template std::vector<Complex> prediction_error_filter(const Complex *, Index);

} // namespace bss
