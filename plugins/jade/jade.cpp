// Orthogonal joint diagonalisation (Cardoso and Souloumiac, 1993).
#include "common/set_prediction.hpp"
#include "common/stage.hpp"
#include "jade/solvers.hpp"
#include "numerics/packing.hpp"

namespace bss {
namespace {

constexpr std::array options{
    word_option("solver", "auto", "auto jacobi lbfgs", "auto takes the one with fewer operations"),
    real_option("tol", "1e-7", {1e-14, 0.1}, "stop when no angle of a step is larger, in radians"),
    max_iter_option("2000"),
};

// In multiply-adds, with the numbers of steps that recordings tend to need. A sweep streams the set
// through the cache n times over, at an eighth of the speed of a matrix product.
template <class S> bool jacobi_is_cheaper(Index components, Index matrices) {
    const auto n = static_cast<double>(components);
    const auto count = static_cast<double>(matrices);
    const auto width = static_cast<double>(packed_size<S>(components));
    const double sweep = 8 * 4 * count * width * n + 2000 * width * n / 8;
    const double gradient = std::min(width, 2 * count) * width * n + 100 * width * n + 1e5;
    return (4 + n / 2) * sweep < (20 + n) * gradient;
}

template <class S> void jade(Job &job) {
    const Limits limits{job.real("tol"), job.integer("max_iter")};
    const bool by_jacobi = job.word("solver") == "auto"
                               ? jacobi_is_cheaper<S>(job.components(), job.matrices().count)
                               : job.word("solver") == "jacobi";
    const Rotation<S> found =
        by_jacobi ? jacobi_sweeps<S>(job, limits) : lbfgs_ascent<S>(job, limits);
    apply_diagonalizer(job, found.matrix);
    job.report(found.iterations, found.converged, found.criterion);
}

const Stage stage({
    .name = "jade",
    .help = "Finds the rotation that makes the set of matrices most nearly diagonal",
    .needs = BSS_WHITE | BSS_MATRICES,
    .provides = BSS_SEPARATED,
    .preserves = BSS_WHITE,
    .options = options,
    .run = jade<double>,
    .run_complex = jade<Complex>,
});

} // namespace
} // namespace bss
