#include "streams/tracker.hpp"

#include "numerics/dispatch.hpp"

namespace bss::streams {
namespace {

// A signal whose variance over the window is outside these has run away. A high one may only mean
// that the rows have followed a change which the window has yet to forget.
constexpr double least_variance = 1e-4;
constexpr double most_variance = 1e10;

// Keeps the work of a solution near that of its block: n^5 against update * n^4 for the moments,
// and m^3 against update * m^2 for the covariance.
Index chosen_update(const Job &job, const bss_stream_setup &setup) {
    if (job.word("update").empty()) {
        return job.integer("update");
    }
    const Index wanted = std::max(setup.components * setup.components / 2, 4 * setup.channels);
    return round_up(std::max<Index>(wanted, 256), BSS_TILE_MULTIPLE);
}

// The length of the blocks, once it is known that they and the square matrices fit.
template <class S> Index checked_length(Job &job, const bss_stream_setup &setup, Index update) {
    const Index length = round_up(update, BSS_TILE_MULTIPLE);
    const auto rows = static_cast<double>(parts_of<S> * setup.channels);
    job.require_memory(sizeof(double) * rows * (4.0 * length + 16.0 * rows));
    return length;
}

} // namespace

template <class S>
Tracker<S>::Tracker(Job &job, const bss_stream_setup &setup)
    : kurtosis_(setup.components, std::numeric_limits<double>::quiet_NaN()),
      memory_(job.real("memory")), update_(chosen_update(job, setup)),
      window_(setup, memory_, checked_length<S>(job, setup, update_)), subspace_(setup),
      orthonormalize_(setup.components), rows_(subspace_.whitener()), unmixing_(rows_),
      coordinates_(setup.components, setup.components),
      on_parts_(parts_of<S> * setup.components, parts_of<S> * setup.channels) {
    simd_index(); // its first call takes a lock, which a push may not
}

template <class S> bool Tracker<S>::is_live(Index signal) const {
    const S *row = rows_.row(signal);
    return std::any_of(row, row + rows_.cols(), [](S entry) { return entry != 0.0; });
}

template <class S> void Tracker<S>::observe(const Tile<double> &block) {
    window_.add(block);
    subspace_.follow(window_);
    set_product(rows_, subspace_.colorer(), coordinates_);
}

template <class S> void Tracker<S>::whiten(const Tile<double> &block) {
    observe(block);
    orthonormalize_(coordinates_, subspace_.dimensions(), subspace_.dimensions());
    set_product(coordinates_, subspace_.whitener(), rows_);
}

template <class S> void Tracker<S>::watch(const Tile<double> &block) {
    observe(block);
    Index live = 0;
    bool sound = true;
    for (Index i = 0; i < outputs(); ++i) {
        if (is_live(i)) {
            const double variance = row_power(coordinates_, i);
            sound = sound && variance > least_variance && variance < most_variance;
            ++live;
        }
    }
    if (!sound || live != subspace_.dimensions()) {
        orthonormalize_(coordinates_, subspace_.dimensions(), subspace_.dimensions());
    }
    set_product(coordinates_, subspace_.whitener(), rows_);
}

template <class S> void Tracker<S>::write_signals(Rows<double> signals) {
    write_acting_on_parts(rows_.data(), on_parts_);
    multiply(on_parts_.real_rows(), window_.centered(), window_.length(), signals);
}

template <class S> void Tracker<S>::write_mixing(Matrix<S> &mixing) {
    set_product(rows_, subspace_.colorer(), coordinates_);
    set_times_adjoint(subspace_.colorer(), coordinates_, mixing);
}

template <class S> bss_estimate Tracker<S>::estimate(const Matrix<S> &unscaled) {
    set_product(unscaled, subspace_.colorer(), coordinates_);
    std::copy_n(unscaled.data(), unscaled.size(), unmixing_.data());
    for (Index i = 0; i < outputs(); ++i) {
        const double variance = row_power(coordinates_, i);
        scale_row(unmixing_.row(i), variance > 0 ? 1 / std::sqrt(variance) : 0, unmixing_.cols());
    }
    return {.mean = window_.mean().reals().data(),
            .unmixing = unmixing_.reals().data(),
            .covariance = window_.covariance().reals().data(),
            .kurtosis = kurtosis_.data(),
            .samples = window_.samples()};
}

template class Tracker<double>;
template class Tracker<Complex>;

} // namespace bss::streams
