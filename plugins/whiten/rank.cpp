#include "whiten/rank.hpp"

#include "numerics/linalg.hpp"

namespace bss {
namespace {

// Noise alone comes out at 1 to 4 times its estimate (4 if truncated); real EEG has signal from
// about 7.
constexpr double noise_margin = 5;

// What the sums and the eigendecomposition can resolve, relative to the largest variance.
constexpr double resolution = 2e-14;

// The error of an average reference lies along the sum of the channels. It comes from a running
// total, and so grows with their number, which shows when a large common signal was taken out in
// floats.
template <class S> double margin_along(const S *axis, double variance, const Vector &deviations) {
    S overlap = 0;
    double length = 0;
    for (std::size_t j = 0; j < deviations.size(); ++j) {
        overlap += axis[j] * deviations[j];
        length += square(deviations[j]);
    }
    const bool is_reference =
        deviations.size() > 2 && power(overlap) > 0.999 * length && variance < 1e-4;
    return is_reference ? 2 * square(static_cast<double>(deviations.size())) : noise_margin;
}

// Numbers from 1, with a limit on how many are spelled out.
std::string listed(const char *noun, const std::vector<Index> &indices) {
    constexpr std::size_t most = 8;
    std::string list = text(noun, indices.size() > 1 ? "s " : " ");
    for (std::size_t k = 0; k < std::min(indices.size(), most); ++k) {
        list += text(k > 0 ? ", " : "", indices[k] + 1);
    }
    return indices.size() > most ? text(list, " and ", indices.size() - most, " more") : list;
}

// `involvement` is how much of each channel lies in the directions that were dropped.
std::string causes(const char *noun, const Vector &deviations, const Vector &involvement) {
    std::vector<Index> flat;
    std::vector<Index> dependent;
    for (Index j = 0; j < std::ssize(deviations); ++j) {
        if (deviations[j] == 0) {
            flat.push_back(j);
        } else if (involvement[j] > 1e-3 / static_cast<double>(deviations.size())) {
            dependent.push_back(j);
        }
    }
    std::string reasons;
    if (!flat.empty()) {
        reasons = text(listed(noun, flat), flat.size() > 1 ? " are" : " is", " flat (constant)");
    }
    if (!dependent.empty()) {
        reasons +=
            text(flat.empty() ? "" : "; ", listed(noun, dependent),
                 dependent.size() == 1   ? " holds only rounding noise"
                 : dependent.size() == 2 ? " are linearly dependent: one is a copy of the other"
                                         : " are linearly dependent, as after a common reference,"
                                           " interpolation or the removal of components");
    }
    return reasons;
}

} // namespace

template <class S> Subspace<S> signal_subspace(Job &job, double step) {
    const bss_state &state = job.state();
    const Index n = job.components();
    const Matrix<S> covariance = job.covariance<S>();
    const Matrix<S> unmixing = job.unmixing<S>();
    const double step_noise =
        (state.facts & BSS_FULL_RANK) != 0 ? 0 : parts_of<S> * square(step) / 12;

    Vector deviations(n);
    Vector noise(n); // relative to each output's variance
    for (Index i = 0; i < n; ++i) {
        const double variance = std::real(covariance(i, i));
        for (Index c = 0; c < state.channels; ++c) {
            noise[i] += power(unmixing(i, c)) * std::max(state.rounding[c], step_noise);
        }
        const bool flat = !(variance > std::max(noise[i], 1e-300));
        deviations[i] = flat ? 0 : std::sqrt(variance);
        noise[i] = flat ? 0 : noise[i] / variance;
    }
    const auto [values, axes] = eigen_hermitian(Matrix<S>::from(n, n, [&](Index i, Index j) {
        const double scale = deviations[i] * deviations[j];
        return scale > 0 ? covariance(i, j) / scale : 0;
    }));

    std::vector<Index> kept;
    Vector variances;
    Vector involvement(n);
    for (Index k = 0; k < n; ++k) {
        double noise_along = 0;
        for (Index j = 0; j < n; ++j) {
            noise_along += power(axes(k, j)) * noise[j];
        }
        const double margin = margin_along(axes.row(k), values[k], deviations);
        if (values[k] > std::max(margin * noise_along, resolution * values[0])) {
            kept.push_back(k);
            variances.push_back(values[k]);
        } else {
            for (Index j = 0; j < n; ++j) {
                involvement[j] += power(axes(k, j));
            }
        }
    }
    const Index rank = std::ssize(kept);
    if (rank == 0) {
        throw Error(BSS_ERROR_DATA, "the samples are all identical, or differ only by rounding: "
                                    "every channel is constant, and the rank is 0");
    }
    if (rank < n) {
        const char *noun = state.facts == 0 ? "channel" : "output";
        job.note(
            text("the rank is ", rank, ", not ", n, ": ", causes(noun, deviations, involvement)));
    }
    return {
        std::move(deviations), std::move(variances),
        Matrix<S>::from(rank, n, [&, &axes = axes](Index i, Index j) { return axes(kept[i], j); })};
}

template Subspace<double> signal_subspace(Job &, double);
template Subspace<Complex> signal_subspace(Job &, double);

} // namespace bss
