#include "common/set_prediction.hpp"

#include "common/autocorrelation.hpp"
#include "common/quadratic_forms.hpp"
#include "numerics/linalg.hpp"

#include <numbers>

namespace bss {
namespace {

using Origins = std::span<const bss_origin>;

// Of the autoregressive models that stand for the outputs' spectra.
constexpr Index model_order = 12;

// Frequencies for integrals over spectra, enough of them to resolve products of the set's lags.
class Grid {
  public:
    Grid(Origins origins, bool both_signs) {
        Index circle = 1024;
        for (const bss_origin &origin : origins) {
            while (static_cast<double>(circle) < 4 * std::abs(origin.value)) {
                circle *= 2;
            }
        }
        // Midpoints, so that half of the circle serves for real signals, whose spectra are even.
        size_ = both_signs ? circle : circle / 2;
        const Complex step = std::polar(1.0, std::numbers::pi / circle);
        turns_.assign(2 * circle, 1);
        for (std::size_t k = 1; k < turns_.size(); ++k) {
            turns_[k] = turns_[k - 1] * step;
        }
    }

    Index size() const { return size_; }

    // exp(i omega_f lag)
    Complex wave(Index f, Index lag) const {
        return turns_[(2 * f + 1) * lag & (std::ssize(turns_) - 1)];
    }

    // What frequency f adds to the lagged matrix of this origin.
    double response(Index f, const bss_origin &origin) const {
        const Complex value = wave(f, static_cast<Index>(std::abs(origin.value)));
        return origin.value > 0 ? value.real() : value.imag();
    }

  private:
    Index size_;
    std::vector<Complex> turns_;
};

// The outputs' autocorrelations: from the set if it has those lags, as by default, else by a pass.
template <class S>
Matrix<S> output_autocorrelations(Job &job, const Matrix<S> &v, Origins origins,
                                  const Matrix<> &lambda) {
    const auto place_of = [&](Index lag) {
        const auto matches = [&](const bss_origin &origin) {
            return origin.kind == BSS_SET_LAGGED && origin.value == static_cast<double>(lag);
        };
        return std::find_if(origins.begin(), origins.end(), matches) - origins.begin();
    };
    const auto samples = static_cast<double>(job.state().samples);
    auto r = Matrix<S>::from(v.rows(), model_order + 1, [](Index, Index) { return 1.0; });
    for (Index lag = 1; lag <= model_order; ++lag) {
        const Index real_at = place_of(lag);
        const Index imaginary_at = is_complex<S> ? place_of(-lag) : real_at;
        if (std::max(real_at, imaginary_at) == std::ssize(origins)) {
            return autocorrelations(job, v, model_order);
        }
        for (Index i = 0; i < v.rows(); ++i) {
            r(i, lag) = lambda(i, real_at);
            if constexpr (is_complex<S>) {
                r(i, lag).imag(lambda(i, imaginary_at));
            }
            r(i, lag) *= 1 - lag / samples;
        }
    }
    return r;
}

// (i, f): the spectrum of output i, with a mean of 1.
template <class S> Matrix<> spectra_of(const Matrix<S> &r, const Grid &grid) {
    Matrix<> spectra(r.rows(), grid.size());
    Vector scales(r.rows());
    for (Index i = 0; i < r.rows(); ++i) {
        const std::vector<S> taps = prediction_error_filter(r.row(i), model_order);
        double total = 0;
        for (Index f = 0; f < grid.size(); ++f) {
            Complex gain = 0;
            for (Index k = 0; k < std::ssize(taps); ++k) {
                gain += conjugate(taps[k]) * grid.wave(f, k);
            }
            total += spectra(i, f) = 1 / power(gain);
        }
        scales[i] = grid.size() / total;
    }
    return scale_rows(scales, spectra);
}

// The first-order errors of a least-squares fit to the set, for each pair of outputs.
class ErrorModel {
  public:
    struct Pair {
        double interference;
        double separation; // by how many standard errors the diagonals differ more than by chance
    };

    ErrorModel(Origins origins, Matrix<> lambda, Matrix<> spectra, const Grid &grid, double samples)
        : origins_(origins), lambda_(std::move(lambda)), spectra_(std::move(spectra)),
          responses_(spectra_.rows(), grid.size()), deviations_(responses_), samples_(samples) {
        Vector response(grid.size());
        for (Index k = 0; k < lambda_.cols(); ++k) {
            if (origins_[k].kind != BSS_SET_LAGGED) {
                continue;
            }
            for (Index f = 0; f < grid.size(); ++f) {
                response[f] = grid.response(f, origins_[k]);
            }
            for (Index i = 0; i < lambda_.rows(); ++i) {
                const double entry = lambda_(i, k);
                for (Index f = 0; f < grid.size(); ++f) {
                    responses_(i, f) += entry * response[f];
                    deviations_(i, f) += square(response[f] - entry);
                }
            }
        }
    }

    // Source j in output i.
    Pair pair(Index i, Index j, double covariance_weight) const {
        const Index count = lambda_.cols();
        const double *own = lambda_.row(i);
        const double *other = lambda_.row(j);
        double own_energy = 0;
        double own_contrast = 0;
        double distance = 0;
        for (Index k = 0; k < count; ++k) {
            own_energy += square(own[k]);
            own_contrast += own[k] * (own[k] - other[k]);
            distance += square(own[k] - other[k]);
        }
        // The fit weights matrix k by alpha own[k] - other[k].
        const double alpha = 1 - own_contrast / (own_energy + covariance_weight);
        const double slope = distance - (1 - alpha) * own_contrast;
        const auto [variance, noise] = errors(i, j, alpha);

        // Noise adds to the distance of the diagonals, but does not steady the fit.
        const double standard_error = 2 * std::sqrt(variance * distance) / slope;
        const double separation = (std::sqrt(distance) - std::sqrt(noise)) / standard_error;
        return {variance / square(slope * (1 - noise / distance)), separation > 0 ? separation : 0};
    }

  private:
    struct Errors {
        double variance; // of the weighted sum of the matrices' entries (i, j), after whitening
        double noise;    // four times the summed variances of those entries
    };

    Errors errors(Index i, Index j, double alpha) const {
        const auto weight = [&](Index k) { return alpha * lambda_(i, k) - lambda_(j, k); };
        double lagged_offset = 0;
        double block_offset = 0;
        double blocks = 0;
        double shares = 0; // 1 for each `blocks` stage
        for (Index k = 0; k < lambda_.cols(); ++k) {
            const bool is_block = origins_[k].kind == BSS_SET_BLOCKS;
            (is_block ? block_offset : lagged_offset) += weight(k) * lambda_(i, k);
            blocks += is_block ? 1 : 0;
            shares += is_block ? origins_[k].value : 0;
        }

        Errors total{};
        double colour = 0;
        for (Index f = 0; f < spectra_.cols(); ++f) {
            const double overlap = spectra_(i, f) * spectra_(j, f) / spectra_.cols();
            const double gain = alpha * responses_(i, f) - responses_(j, f) - lagged_offset;
            colour += overlap;
            total.variance += overlap * square(gain);
            total.noise += overlap * 2 * (deviations_(i, f) + deviations_(j, f));
        }
        for (Index k = 0; k < lambda_.cols(); ++k) {
            if (origins_[k].kind == BSS_SET_BLOCKS) {
                const double share = origins_[k].value;
                const double of_entry = colour * lambda_(i, k) * lambda_(j, k) / share;
                const double offset = block_offset * std::sqrt(share / (shares * blocks));
                total.variance += of_entry * square(weight(k) - offset);
                total.noise += of_entry * 4;
            }
        }
        return {total.variance / samples_, total.noise / samples_};
    }

    Origins origins_;
    Matrix<> lambda_;
    Matrix<> spectra_;
    // (i, f): sums over the lagged matrices k, of lambda(i, k) times the response of k at frequency
    // f, and of their squared difference.
    Matrix<> responses_;
    Matrix<> deviations_;
    double samples_;
};

// Among m sources that are alike, the solver finds the rotation whose diagonals differ most by
// chance, which is about sqrt(2 m) standard errors. Such a group must hold m - 1 other outputs.
bool is_in_a_group_of_equals(Vector separations) {
    constexpr double margin = 0.5;
    std::sort(separations.begin(), separations.end());
    for (Index others = 1; others <= std::ssize(separations); ++others) {
        if (separations[others - 1] < std::sqrt(2.0 * (others + 1)) + margin) {
            return true;
        }
    }
    return false;
}

template <class S> Vector predict(Job &job, const Matrix<S> &v, double covariance_weight) {
    const Origins origins(job.state().origins, job.state().matrix_count);
    const Grid grid(origins, is_complex<S>);
    job.require_memory(4.0 * sizeof(double) * v.rows() * grid.size());
    // (i, k): entry i on the diagonal of matrix k, once the diagonaliser is applied.
    const Rows<const double> set = job.matrices();
    const auto lambda = times_adjoint(outer_products(v), Matrix<>(set.count, set.stride, set.data));
    const ErrorModel model(origins, lambda,
                           spectra_of(output_autocorrelations(job, v, origins, lambda), grid), grid,
                           job.state().effective_samples);
    Vector interference(v.rows());
    for (Index i = 0; i < v.rows(); ++i) {
        Vector separations;
        for (Index j = 0; j < v.rows(); ++j) {
            if (j != i) {
                const ErrorModel::Pair pair = model.pair(i, j, covariance_weight);
                interference[i] += pair.interference;
                separations.push_back(pair.separation);
            }
        }
        if (is_in_a_group_of_equals(separations) || !(interference[i] < 1)) {
            interference[i] = 1;
        }
    }
    return interference;
}

// Equation (8) of the OFORIA paper.
double cumulant_interference(const bss_shape *own, const bss_shape *other) {
    const double a = square(own->kurtosis);
    const double b = square(other->kurtosis);
    return (square(b) + own->spread * a + other->spread * b) / square(a + b);
}

} // namespace

template <class S>
void apply_diagonalizer(Job &job, const Matrix<S> &diagonalizer, double covariance_weight) {
    const Index kinds = job.state().matrix_kinds;
    const bool has_samples = job.state().covariance != nullptr;
    const bool second_order = has_samples && (kinds & ~(BSS_SET_LAGGED | BSS_SET_BLOCKS)) == 0;
    const Vector interference =
        second_order ? predict(job, diagonalizer, covariance_weight) : Vector();
    job.apply(diagonalizer);
    if (second_order) {
        job.predict(interference);
    } else if (kinds == BSS_SET_CUMULANTS) {
        job.predict(cumulant_interference);
    }
}

template void apply_diagonalizer(Job &, const Matrix<double> &, double);
template void apply_diagonalizer(Job &, const Matrix<Complex> &, double);

} // namespace bss
