#include "iterative/fobi.hpp"

#include "common/second_moments.hpp"
#include "common/subsample.hpp"
#include "iterative/nonlinearity.hpp"
#include "numerics/linalg.hpp"

namespace bss {

template <class S> Matrix<S> starting_rotation(Job &job) {
    const Index n = job.components();
    if (!finds_own_start(job)) {
        return Matrix<S>::identity(n);
    }
    const Index rows = n * parts_of<S>;
    // Its error is about n / sqrt(samples).
    const Index stride = stride_for(job, std::max(4000.0, 8 * static_cast<double>(n * n)));
    const auto kernel = [=](const Tile<float> &tile, double *sums) {
        // Taking the mean off |y|^2 only shifts the eigenvalues, and removes most of the noise.
        float *factors = tile.scratch[rows];
        take_excess_powers(tile.y, static_cast<float>(n), tile.weights, tile.length, factors);
        add_second_moments(tile, factors, sums);
    };
    const Sums sums = job.pass<float>({.sums = rows * rows,
                                       .flags = BSS_PASS_REVISIT,
                                       .scratch_rows = rows + 1,
                                       .subsample = stride,
                                       .cost = static_cast<double>(rows * (rows + 8)) / 2},
                                      kernel);
    return eigen_hermitian(from_part_products<S>(sums.symmetric_means(0, rows))).axes;
}

template Matrix<> starting_rotation(Job &);
template Matrix<Complex> starting_rotation(Job &);

} // namespace bss
