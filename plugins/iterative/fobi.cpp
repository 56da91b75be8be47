#include "iterative/fobi.hpp"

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
        for (Index i = 0; i < rows; ++i) {
            multiply_elements(tile.y[i], factors, tile.length, tile.scratch[i]);
        }
        add_products(tile.scratch.slice(0, rows), tile.y, tile.length, {sums, rows, rows},
                     Part::lower);
    };
    const Sums sums = job.pass<float>({.sums = rows * rows,
                                       .flags = BSS_PASS_REVISIT,
                                       .scratch_rows = rows + 1,
                                       .subsample = stride,
                                       .cost = static_cast<double>(rows * (rows + 8)) / 2},
                                      kernel);
    const auto products = Matrix<>::from(rows, rows, [&](Index i, Index j) {
        return sums.mean(std::max(i, j) * rows + std::min(i, j));
    });
    return eigen_hermitian(from_part_products<S>(products)).axes;
}

template Matrix<> starting_rotation(Job &);
template Matrix<Complex> starting_rotation(Job &);

} // namespace bss
