#include "common/autocorrelation.hpp"

#include "common/lag_kernels.hpp"

namespace bss {

template <class S> Matrix<S> autocorrelations(Job &job, const Matrix<S> &matrix, Index order) {
    const Index n = matrix.rows();
    const Index lags = order + 1;
    const Pass pass{.sums = n * lags * parts_of<S>,
                    .scratch_rows = 1,
                    .history = order,
                    .cost = 4.0 * n * lags * square(parts_of<S>)};
    const Sums sums = job.pass(pass, matrix, [=](const Tile<double> &tile, double *totals) {
        double *weights = tile.scratch[0];
        for (Index lag = 0; lag < lags; ++lag) {
            lagged_weights(tile.weights, lag, tile.length, weights);
            const auto product = [&](Index now, Index before) {
                return weighted_dot(weights, tile.y[now], tile.y[before] - lag, tile.length);
            };
            for (Index i = 0; i < n; ++i) {
                double *total = totals + (i * lags + lag) * parts_of<S>;
                total[0] += product(i, i);
                if constexpr (is_complex<S>) {
                    total[0] += product(n + i, n + i);
                    total[1] += product(n + i, i) - product(i, n + i);
                }
            }
        }
    });
    return (1 / sums.weight) * Matrix<S>(n, lags, reinterpret_cast<const S *>(sums.totals.data()));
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
