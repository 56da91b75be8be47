// The fourth-order cumulant matrices of white outputs: one Q(B) for each B of an orthonormal basis,
//   Q(B) = E[(y^H B y) y y^H] - tr(B) I - B - R B^T conj(R),   with R = E[y y^T].
// R is I for real outputs, and 0 for circular ones.
#include "common/fourth_moments.hpp"
#include "common/second_moments.hpp"
#include "common/stage.hpp"
#include "numerics/packing.hpp"

namespace bss {
namespace {

// The basis matrix that picks one number of the packed form: beta at (p, q) plus conj(beta) at (q,
// p).
template <class S> struct BasisMatrix {
    Index p, q;
    S beta;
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

// The fourth moments and then, for complex outputs, the products of their parts.
template <class Real> Sums sum_moments(Job &job, const FourthMoments &moments) {
    const Index part_rows = job.state().is_complex != 0 ? 2 * job.components() : 0;
    const Pass pass{.sums = moments.size() + part_rows * part_rows,
                    .scratch_rows = std::max(moments.scratch_rows(), part_rows),
                    .cost = static_cast<double>(moments.size())};
    return job.pass<Real>(pass, [&](const Tile<Real> &tile, double *totals) {
        moments.add(tile.y, tile.unweighted ? nullptr : tile.weights, tile.length, tile.scratch,
                    totals);
        if (part_rows > 0) {
            add_second_moments(tile, tile.weights, totals + moments.size());
        }
    });
}

// Real cumulants stay exact by default, since they are compared with other programs' to many
// digits. Complex ones take six times the work.
bool wants_floats(const Job &job, const FourthMoments &moments) {
    const double work =
        static_cast<double>(moments.size()) * static_cast<double>(job.state().samples);
    return job.word("precision") == "auto" ? job.state().is_complex != 0 && work > 1e8
                                           : job.word("precision") == "single";
}

Sums measure(Job &job, const FourthMoments &moments) {
    if (wants_floats(job, moments)) {
        Sums sums = sum_moments<float>(job, moments);
        // One huge spike can make rounding errors that rival the statistical ones.
        const double rounding =
            std::numeric_limits<float>::epsilon() * std::ranges::max(sums.totals) / sums.weight;
        if (job.agree(rounding * std::sqrt(job.state().effective_samples) < 0.03)) {
            return sums;
        }
    }
    return sum_moments<double>(job, moments);
}

template <class S> void cumulants(Job &job) {
    require_room<S>(job);
    const Index n = job.components();
    const FourthMoments moments(n, is_complex<S>);
    const Sums sums = measure(job, moments);

    Matrix<S> r = Matrix<S>::identity(n);
    if constexpr (is_complex<S>) {
        r = pseudo_covariance_of(sums.symmetric_means(moments.size(), 2 * n));
    }
    const std::vector<BasisMatrix<S>> basis = packed_basis<S>(n);
    const Index count = std::ssize(basis);
    const Rows<double> set = job.add_matrices(BSS_SET_CUMULANTS, count);
    const double per_weight = 1 / sums.weight;
    const auto fill_matrix = [&](Index k) {
        const auto [p, q, beta] = basis[k];
        const double on_diagonal = p == q ? 1 : 0;
        const S *row_p = r.row(p);
        const S *row_q = r.row(q);
        const auto cumulant = [&, p = p, q = q, beta = beta](Index i, Index j) {
            const S moment = moments.sum<S>(sums.totals.data(), q, i, p, j);
            const S mirrored =
                is_complex<S> ? moments.sum<S>(sums.totals.data(), p, i, q, j) : moment;
            return beta * (per_weight * moment - row_q[i] * conjugate(row_p[j])) +
                   conjugate(beta) * (per_weight * mirrored - row_p[i] * conjugate(row_q[j])) -
                   (i == j ? on_diagonal : 0);
        };
        pack_entries<S>(n, cumulant, set[k]);
        set[k][k] -= 1;
    };
    const Index batch = ceil_div(4096, count);
    job.parallel(ceil_div(count, batch), [&](Index task) {
        for (Index k = task * batch; k < std::min(count, (task + 1) * batch); ++k) {
            fill_matrix(k);
        }
    });
}

constexpr std::array options{
    word_option("precision", "auto", "auto single double",
                "of the products, which are summed in double; single is twice as fast, and auto "
                "takes it for large complex problems"),
};

const Stage stage({
    .name = "cumulants",
    .help = "Adds the fourth-order cumulant matrices to the set; its cost grows as n^4",
    .needs = BSS_WHITE,
    .provides = BSS_MATRICES,
    .preserves = BSS_WHITE | BSS_SEPARATED,
    .options = options,
    .run = cumulants<double>,
    .run_complex = cumulants<Complex>,
});

} // namespace
} // namespace bss
