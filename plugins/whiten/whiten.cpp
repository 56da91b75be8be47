// Whitening: finds the rank whatever the units, and makes the outputs uncorrelated with unit
// variance.
#include "common/stage.hpp"
#include "numerics/linalg.hpp"
#include "whiten/rank.hpp"

#include <numeric>

namespace bss {
namespace {

constexpr std::array options{
    word_option("method", "pca", "pca zca",
                "principal components, or the white outputs that are nearest to the channels"),
    integer_option("components", "all", {1, 4096, "all"}, "keep this many principal components"),
    real_option("variance", "1", {0, 1},
                "keep the fewest principal components that explain this fraction of the variance"),
    word_option("units", "original", "original standardised",
                "whether channels count by their variance, or all alike, in choosing components"),
    real_option("step", "0", {0, 1e300},
                "the step that the samples were rounded to, if their type does not show it"),
};

bool reduces(const Job &job) { return job.word("components").empty() || job.real("variance") < 1; }

void check(const Job &job) {
    if (job.word("components").empty() && job.real("variance") < 1) {
        throw Error(BSS_ERROR_PIPELINE, "give components or variance, not both");
    }
    if (job.word("method") == "zca" && reduces(job)) {
        throw Error(BSS_ERROR_PIPELINE,
                    "method=zca keeps every component; use method=pca to reduce");
    }
}

// `deviations` are those of the principal components.
Index components_to_keep(const Job &job, const Vector &deviations) {
    const Index rank = std::ssize(deviations);
    if (job.word("components").empty()) {
        if (job.integer("components") > rank) {
            throw Error(BSS_ERROR_DATA, job.integer("components"),
                        " components were asked for, but the rank of the data is ", rank);
        }
        return job.integer("components");
    }
    Vector explained(rank);
    std::transform_inclusive_scan(deviations.begin(), deviations.end(), explained.begin(),
                                  std::plus(), square);
    const double wanted = job.real("variance") * explained.back();
    return job.real("variance") == 1
               ? rank
               : 1 + (std::lower_bound(explained.begin(), explained.end(), wanted) -
                      explained.begin());
}

template <class S> void whiten(Job &job) {
    const Subspace<S> signal = signal_subspace<S>(job, job.real("step"));
    const Index rank = std::ssize(signal.variances);
    if (rank < job.components()) {
        job.report_rank(rank);
    }
    const Matrix<S> white = Matrix<S>::from(rank, job.components(), [&](Index i, Index j) {
        const double deviation = signal.deviations[j];
        return deviation > 0 ? signal.axes(i, j) / (deviation * std::sqrt(signal.variances[i])) : 0;
    });
    const bool symmetric = job.word("method") == "zca" && rank == job.components();
    // To a later stage any white basis will do, and this one does not depend on the units.
    if (!symmetric && !reduces(job) && job.state().later_stages > 0) {
        job.apply(white);
        return;
    }

    // The channels in terms of the white outputs; its singular vectors are the principal axes.
    const bool standardised = job.word("units") == "standardised";
    const Singular<S> principal =
        singular_values(Matrix<S>::from(job.components(), rank, [&](Index j, Index i) {
            return conjugate(signal.axes(i, j)) * std::sqrt(signal.variances[i]) *
                   (standardised ? 1 : signal.deviations[j]);
        }));
    job.apply(symmetric ? principal.left * principal.right * white
                        : principal.right.top(components_to_keep(job, principal.values)) * white);
    job.preserve(symmetric ? BSS_SEPARATED : 0);
}

const Stage stage({
    .name = "whiten",
    .help = "Finds the rank, and makes the outputs uncorrelated with unit variance",
    .provides = BSS_WHITE,
    .options = options,
    .run = whiten<double>,
    .run_complex = whiten<Complex>,
    .check = check,
});

} // namespace
} // namespace bss
