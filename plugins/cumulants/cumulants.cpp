// The fourth-order cumulant matrices of white outputs: one Q(B) for each B of an orthonormal basis,
//   Q(B) = E[(y^H B y) y y^H] - tr(B) I - B - R B^T conj(R),   with R = E[y y^T].
// R is I for real outputs, and 0 for circular ones.
#include "common/fourth_moments.hpp"
#include "common/stage.hpp"
#include "numerics/packing.hpp"

namespace bss {
namespace {

// The basis matrix that picks one number of the packed form: beta at (p, q) plus conj(beta) at (q,
// p).
template <class S> struct BasisMatrix {
    Index p, q;
    S beta;

    double scale() const { return p == q ? 1 : std::numbers::sqrt2; }
};

template <class S> std::vector<BasisMatrix<S>> packed_basis(Index n) {
    std::vector<BasisMatrix<S>> basis;
    for (Index q = 0; q < n; ++q) {
        for (Index p = 0; p < q; ++p) {
            basis.push_back({p, q, 1 / std::numbers::sqrt2});
            if constexpr (is_complex<S>) {
                basis.push_back({p, q, Complex(0, 1 / std::numbers::sqrt2)});
            }
        }
        basis.push_back({q, q, 0.5});
    }
    return basis;
}

// The set, and as much again twice over for the sums and then for a diagonaliser.
template <class S> double bytes_needed(Index n) {
    return 3 * square(static_cast<double>(packed_size<S>(n))) * sizeof(double);
}

template <class S> void require_room(const Job &job) {
    const auto budget = static_cast<double>(job.state().memory);
    Index fitting = job.components();
    while (fitting > 1 && bytes_needed<S>(fitting) > budget) {
        --fitting;
    }
    if (fitting < job.components()) {
        throw Error(BSS_ERROR_MEMORY, job.components(), " components need ",
                    bytes_text(bytes_needed<S>(job.components())),
                    " of memory, but the budget has ", bytes_text(budget),
                    "; use 'auto', or 'whiten(components=", fitting, ") | jade'");
    }
}

// E[y y^T], from the products of the real and imaginary parts.
template <class S> Matrix<S> pseudo_covariance(const Sums &sums, Index at, Index n) {
    if constexpr (is_complex<S>) {
        const Matrix<> parts = sums.means(at, 2 * n, 2 * n);
        return Matrix<S>::from(n, n, [&](Index i, Index j) {
            return Complex(parts(i, j) - parts(n + i, n + j), parts(i, n + j) + parts(n + i, j));
        });
    } else {
        return Matrix<S>::identity(n);
    }
}

template <class S> void cumulants(Job &job) {
    require_room<S>(job);
    const Index n = job.components();
    const FourthMoments moments(n, is_complex<S>);
    const Index part_rows = is_complex<S> ? 2 * n : 0;
    const Pass pass{.sums = moments.size() + part_rows * part_rows,
                    .scratch_rows = std::max(moments.scratch_rows(), part_rows),
                    .cost = static_cast<double>(moments.size())};
    const Sums sums = job.pass(pass, [&](const Tile<double> &tile, double *totals) {
        moments.add(tile.y, tile.unweighted ? nullptr : tile.weights, tile.length, tile.scratch,
                    totals);
        if constexpr (is_complex<S>) {
            for (Index r = 0; r < part_rows; ++r) {
                multiply_elements(tile.y[r], tile.weights, tile.length, tile.scratch[r]);
            }
            add_products(tile.scratch.slice(0, part_rows), tile.y, tile.length,
                         {totals + moments.size(), part_rows, part_rows});
        }
    });

    const Matrix<S> r = pseudo_covariance<S>(sums, moments.size(), n);
    const std::vector<BasisMatrix<S>> basis = packed_basis<S>(n);
    const Index count = std::ssize(basis);
    const Rows<double> set = job.add_matrices(BSS_SET_CUMULANTS, count);
    const auto fill_matrix = [&](Index k) {
        const auto [p, q, beta] = basis[k];
        const auto gaussian_part = [&, p = p, q = q, beta = beta](Index i, Index j) {
            return (p == q && i == j ? 1.0 : 0.0) + beta * r(i, q) * conjugate(r(p, j)) +
                   conjugate(beta) * r(i, p) * conjugate(r(q, j));
        };
        pack_entries<S>(n, gaussian_part, set[k]);
        set[k][k] += 1;
        const double scale = basis[k].scale() / sums.weight;
        for (Index m = 0; m < count; ++m) {
            const Index at =
                is_complex<S> ? moments.index(k, m) : moments.index(p, q, basis[m].p, basis[m].q);
            set[k][m] = scale * basis[m].scale() * sums.totals[at] - set[k][m];
        }
    };
    const Index batch = ceil_div(4096, count);
    job.parallel(ceil_div(count, batch), [&](Index task) {
        for (Index k = task * batch; k < std::min(count, (task + 1) * batch); ++k) {
            fill_matrix(k);
        }
    });
}

const Stage stage({
    .name = "cumulants",
    .help = "Adds the fourth-order cumulant matrices to the set; its cost grows as n^4",
    .needs = BSS_WHITE,
    .provides = BSS_MATRICES,
    .preserves = BSS_WHITE | BSS_SEPARATED,
    .run = cumulants<double>,
    .run_complex = cumulants<Complex>,
});

} // namespace
} // namespace bss
