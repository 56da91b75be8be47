#include "streams/subspace.hpp"

#include <utility>

namespace bss::streams {
namespace {

// Recordings have often been through float arithmetic, such as an average over the channels, even
// if they come as doubles. That also covers the error of the window's own sums.
double arithmetic_noise(Index channels, double variance) {
    return std::max<double>(channels, 8) * square(std::numeric_limits<float>::epsilon()) * variance;
}

// Smaller variances have lost their precision.
constexpr double least_variance = 1e-290;

// How far above its rounding noise a direction must stand to join the rank, and to stay in it.
constexpr double margin_to_join = 6;
constexpr double margin_to_stay = 3;

// Each block starts from the last one's principal components, so a few steps keep up.
constexpr int power_steps = 4;

} // namespace

template <class S>
Subspace<S>::Subspace(const bss_stream_setup &setup)
    : standardize_(setup.standardize != 0), precision_(setup.precision), step_(setup.step),
      noise_(setup.channels), whitener_(setup.components, setup.channels),
      colorer_(setup.channels, setup.components), residual_(setup.channels, setup.channels),
      remaining_(residual_), full_whitener_(residual_), full_colorer_(residual_),
      visited_(setup.channels), axes_(whitener_), patterns_(whitener_),
      orthonormalize_(setup.components) {
    if (setup.start != nullptr) {
        std::copy_n(setup.start->unmixing, whitener_.reals().size(), whitener_.reals().data());
    }
}

template <class S> void Subspace<S>::follow(const Window<S> &window) {
    factor(window);
    const Index n = whitener_.rows();
    if (rank_ > n) {
        keep_principal(window.covariance());
        return;
    }
    std::copy_n(full_whitener_.data(), whitener_.size(), whitener_.data());
    for (Index i = 0; i < colorer_.rows(); ++i) {
        std::copy_n(full_colorer_.row(i), n, colorer_.row(i));
    }
}

// Cholesky's method, with pivots chosen as if every channel had unit variance.
template <class S> void Subspace<S>::factor(const Window<S> &window) {
    const Matrix<S> &covariance = window.covariance();
    const Index m = covariance.rows();
    for (Index i = 0; i < m; ++i) {
        const double variance = std::real(covariance(i, i));
        const double size = std::sqrt(power(window.mean()(i, 0)) + variance);
        noise_[i] =
            (parts_of<S> * square(step_ + precision_ * size) + arithmetic_noise(m, variance)) / 12;
        visited_[i] = !(variance > least_variance);
    }
    std::copy_n(covariance.data(), covariance.size(), remaining_.data());
    set_identity(residual_);
    fill(full_whitener_, 0);
    fill(full_colorer_, 0);

    const Index earlier_rank = std::exchange(rank_, 0);
    for (Index pivot = next_pivot(covariance); pivot >= 0; pivot = next_pivot(covariance)) {
        visited_[pivot] = true;
        const double variance = std::real(remaining_(pivot, pivot));
        double noise = 0;
        for (Index i = 0; i < m; ++i) {
            noise += power(residual_(pivot, i)) * noise_[i];
        }
        if (!(variance > noise * (rank_ < earlier_rank ? margin_to_stay : margin_to_join)) ||
            is_average_reference(pivot, covariance)) {
            continue;
        }
        const double scale = 1 / std::sqrt(variance);
        add_row(full_whitener_.row(rank_), S(scale), residual_.row(pivot), m);
        for (Index i = 0; i < m; ++i) {
            const S shared = conjugate(remaining_(pivot, i));
            full_colorer_(i, rank_) = scale * shared;
            if (!visited_[i]) {
                add_row(residual_.row(i), -shared / variance, residual_.row(pivot), m);
                add_row(remaining_.row(i), -shared / variance, remaining_.row(pivot), m);
                remaining_(i, pivot) = 0;
            }
        }
        ++rank_;
    }
}

// What is left of a channel is the sum of all, and next to nothing. That is the error of an average
// reference, whose rounding was at the size of a common signal that can no longer be seen.
template <class S>
bool Subspace<S>::is_average_reference(Index pivot, const Matrix<S> &covariance) const {
    const S *row = residual_.row(pivot);
    return rank_ >= 2 &&
           std::real(remaining_(pivot, pivot)) < 1e-4 * std::real(covariance(pivot, pivot)) &&
           std::all_of(row, row + residual_.cols(),
                       [](S entry) { return std::abs(entry - 1.0) < 0.1; });
}

template <class S> Index Subspace<S>::next_pivot(const Matrix<S> &covariance) const {
    Index pivot = -1;
    double best = 0;
    for (Index i = 0; i < covariance.rows(); ++i) {
        const double unexplained = std::real(remaining_(i, i)) / std::real(covariance(i, i));
        if (!visited_[i] && unexplained > best) {
            pivot = i;
            best = unexplained;
        }
    }
    return pivot;
}

// Subspace iteration: axes <- axes * colorer^H * metric * colorer, made orthonormal.
template <class S> void Subspace<S>::keep_principal(const Matrix<S> &covariance) {
    const Index n = axes_.rows();
    const Index m = axes_.cols();
    double largest = 0;
    for (Index i = 0; i < m; ++i) {
        largest = std::max(largest, std::real(covariance(i, i)));
    }
    set_product(whitener_, full_colorer_, axes_);
    orthonormalize_(axes_, n, rank_);
    for (int step = 0; step < power_steps; ++step) {
        set_times_adjoint(axes_, full_colorer_, patterns_);
        for (Index i = 0; i < m; ++i) {
            const double unit = standardize_ ? std::real(covariance(i, i)) : largest;
            for (Index k = 0; k < n; ++k) {
                patterns_(k, i) /= std::max(unit, least_variance);
            }
        }
        set_product(patterns_, full_colorer_, axes_);
        orthonormalize_(axes_, n, rank_);
    }
    set_product(axes_, full_whitener_, whitener_);
    set_times_adjoint(full_colorer_, axes_, colorer_);
}

template class Subspace<double>;
template class Subspace<Complex>;

} // namespace bss::streams
