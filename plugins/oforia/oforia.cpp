// OFORIA refits each pair of nearly separated outputs to its second- and fourth-order statistics,
// with optimal weights. Equation numbers are those of its paper; see docs/methods/oforia.md.
#include "common/acdc.hpp"
#include "common/stage.hpp"
#include "numerics/linalg.hpp"
#include "numerics/packing.hpp"
#include "oforia/moments.hpp"

namespace bss {
namespace {

// A kurtosis counts if it is this many standard errors from zero.
constexpr double significance = 5;

// The weights hold near separation only, so a longer step says that the sources are dependent.
constexpr double longest_step = 0.3;

constexpr AcdcLimits pair_limits{.tolerance = 1e-6, .max_sweeps = 500};

// k^2 / l: what a source's fourth-order statistics add to those of second order.
double information(double kurtosis, double spread) {
    return square(kurtosis) / std::max(spread, 1e-12);
}

double information(const Source &source) { return information(source.kurtosis, source.spread); }

// Equation (7), times the sample count. It is infinite if neither source has information.
double optimal_interference(double own, double other) {
    return (1 + other) / (own + other + own * other);
}

double interference_of_shapes(const bss_shape *own, const bss_shape *other) {
    return optimal_interference(information(own->kurtosis, own->spread),
                                information(other->kurtosis, other->spread));
}

// For a Gaussian source, T k^2 / 4 l is chi-squared with one degree of freedom.
bool has_kurtosis(const Source &source, double samples) {
    return information(source) * samples / source.colour > 4 * square(significance);
}

// The entries of the residual mixing matrix, whose diagonal is 1.
struct Leaks {
    double ij, ji;
    bool converged = true;
};

// The off-diagonal entry of K in equation (4), times q.
double decorrelated_cumulant(const PairMoments &m, Index i, Index j) {
    return m.cubes(i, j) - m.cubes(i, i) * m.correlation(i, j);
}

// The normal equations of the weighted system (2).
Leaks solve_linear(const PairMoments &m, Index i, Index j) {
    const auto right_side = [&](Index own, Index other) {
        const Source &source = m.sources[own];
        return m.correlation(i, j) -
               source.kurtosis / source.spread * decorrelated_cumulant(m, own, other);
    };
    const double h_i = 1 + information(m.sources[i]);
    const double h_j = 1 + information(m.sources[j]);
    const double b_i = right_side(i, j);
    const double b_j = right_side(j, i);
    return {(h_j * b_i - b_j) / (h_i * h_j - 1), (h_i * b_j - b_i) / (h_i * h_j - 1)};
}

// Jointly diagonalises the triplet of equations (4) to (6).
Leaks solve_acdc(Job &job, const PairMoments &m, Index i, Index j) {
    const double r = m.correlation(i, j);
    const double cross_cumulant = m.squares(i, j) - 1 - 2 * square(r);
    const Source &first = m.sources[i];
    const Source &second = m.sources[j];

    Matrix<> triplet(3, packed_size<double>(2));
    const auto set = [&](Index k, double divisor, double ii, double ij, double jj) {
        const std::array entries{ii, ij, ij, jj};
        pack((1 / divisor) * Matrix<>(2, 2, entries.data()), triplet.row(k));
    };
    set(0, std::sqrt(first.spread), 0, decorrelated_cumulant(m, i, j),
        cross_cumulant - first.kurtosis);
    set(1, std::sqrt(second.spread), cross_cumulant - second.kurtosis,
        decorrelated_cumulant(m, j, i), 0);
    set(2, 1, 1, r, 1);

    const AcdcSet matrices(job, std::move(triplet));
    auto fit = fit_diagonals(matrices, Matrix<>::identity(2));
    const bool converged = acdc(matrices, fit, pair_limits).converged;
    const Matrix<> a = adjoint(fit.columns);
    const Index lead = std::abs(a(0, 0) * a(1, 1)) >= std::abs(a(0, 1) * a(1, 0)) ? 0 : 1;
    return {a(0, 1 - lead) / a(1, 1 - lead), a(1, lead) / a(0, lead), converged};
}

// The interference that each output will have. Colour makes samples worth less, and one step leaves
// an error of second order in the leak that it removes.
Vector interference_after(const std::vector<Source> &sources, const Matrix<> &leaks,
                          double samples) {
    const Index n = leaks.rows();
    const auto trusted = [&](Index i) {
        return has_kurtosis(sources[i], samples) ? information(sources[i]) : 0;
    };
    Vector interference(n);
    for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < n; ++j) {
            if (j != i) {
                const double colour = std::sqrt(sources[i].colour * sources[j].colour);
                interference[i] += optimal_interference(trusted(i), trusted(j)) * colour / samples +
                                   square(square(leaks(i, j)));
            }
        }
    }
    return interference;
}

// The inverse of the residual mixing matrix.
Matrix<> correction_for(const Matrix<> &leaks) {
    return inverse(Matrix<>::from(leaks.rows(), leaks.cols(), [&](Index i, Index j) {
        const double longest =
            std::max({std::abs(leaks(i, j)), std::abs(leaks(j, i)), longest_step});
        return i == j ? 1 : leaks(i, j) * longest_step / longest;
    }));
}

void run(Job &job) {
    const Index n = job.components();
    const double samples = job.state().effective_samples;
    const bool by_acdc = job.word("solver") == "acdc";
    const PairMoments moments = measure_pairs(job, by_acdc);

    Matrix<> leaks(n, n);
    bool converged = true;
    for (Index i = 0; i < n; ++i) {
        job.progress(static_cast<double>(i) / n);
        for (Index j = 0; j < i; ++j) {
            if (has_kurtosis(moments.sources[i], samples) ||
                has_kurtosis(moments.sources[j], samples)) {
                const Leaks pair =
                    by_acdc ? solve_acdc(job, moments, i, j) : solve_linear(moments, i, j);
                leaks(i, j) = pair.ij;
                leaks(j, i) = pair.ji;
                converged = converged && pair.converged;
            }
        }
    }
    job.report(1, converged);

    Matrix<> correction = correction_for(leaks);
    const double *earlier = job.state().interference;
    if (earlier == nullptr) {
        job.apply(correction * moments.scaling);
        job.predict(interference_of_shapes);
        return;
    }

    // Another method may have done better for some outputs, as time lags do for coloured sources.
    Vector interference = interference_after(moments.sources, leaks, samples);
    for (Index i = 0; i < n; ++i) {
        if (earlier[i] < std::min(interference[i], 1.0)) {
            interference[i] = earlier[i];
            std::fill_n(correction.row(i), n, 0);
            correction(i, i) = 1;
        }
    }
    job.apply(correction * moments.scaling);
    job.predict(interference);
}

constexpr std::array options{
    word_option("solver", "linear", "linear acdc",
                "how each pair is fitted: one weighted linear system, or the paper's joint "
                "diagonalisation, which is slower and as accurate"),
};

const Stage stage({
    .name = "oforia",
    .help = "Refines a separation with optimally weighted second- and fourth-order statistics",
    .needs = BSS_SEPARATED,
    .provides = BSS_SEPARATED,
    .options = options,
    .run = run,
});

} // namespace
} // namespace bss
