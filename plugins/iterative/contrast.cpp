#include "iterative/contrast.hpp"

#include "common/second_moments.hpp"
#include "common/significance.hpp"
#include "common/subsample.hpp"
#include "numerics/linalg.hpp"

#include <numeric>

namespace bss {
namespace {

template <class S> Matrix<S> conjugated(const Matrix<S> &a) {
    return Matrix<S>::from(a.rows(), a.cols(),
                           [&](Index i, Index j) { return conjugate(a(i, j)); });
}

// Complex outputs have arbitrary phases, and one of these is within 45 degrees of the right one.
template <class S> std::vector<S> phases() {
    if constexpr (is_complex<S>) {
        return {1, Complex(0, 1)};
    } else {
        return {1};
    }
}

} // namespace

Vector interference_by_pairs(const std::vector<Strength> &strengths, double samples,
                             const std::function<double(Index, Index)> &pair) {
    const Index n = std::ssize(strengths);
    Vector information(n);
    for (Index i = 0; i < n; ++i) {
        information[i] = square(strengths[i].tau) / strengths[i].gamma;
    }
    const std::vector<bool> real = beyond_chance(information, samples);
    Vector interference(n);
    for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < n; ++j) {
            interference[i] += j == i ? 0 : real[i] || real[j] ? pair(i, j) / samples : 1;
        }
        interference[i] = std::clamp(interference[i], 0.0, 1.0);
    }
    return interference;
}

Vector predict_interference(const std::vector<Strength> &strengths, double samples) {
    return interference_by_pairs(strengths, samples, [&](Index i, Index j) {
        const Strength &own = strengths[i];
        const Strength &other = strengths[j];
        return (own.gamma + other.gamma + square(other.tau)) /
               square(std::abs(own.tau) + std::abs(other.tau));
    });
}

template <class S>
ContrastProbe<S>::ContrastProbe(Job &job, Contrast contrast, Index stride)
    : job_(job), contrast_(contrast), stride_(stride) {
    if (stride == 1 && !is_complex<S>) {
        return;
    }
    const Index rows = job.components() * parts_of<S>;
    const auto kernel = [](const Tile<float> &tile, double *sums) {
        add_second_moments(tile, tile.weights, sums);
    };
    const Matrix<> products =
        job.pass<float>(pass(rows * rows, rows), kernel).symmetric_means(0, rows);
    covariance_ = from_part_products<S>(products);
    if constexpr (is_complex<S>) {
        pseudo_covariance_ = pseudo_covariance_of(products);
    }
}

template <class S> double ContrastProbe<S>::samples() const { return samples_at(job_, stride_); }

template <class S> Pass ContrastProbe<S>::pass(Index sums, Index scratch_rows) const {
    return {.sums = sums,
            .flags = BSS_PASS_REVISIT,
            .scratch_rows = scratch_rows,
            .subsample = stride_,
            .cost = static_cast<double>(sums + 16 * scratch_rows)};
}

template <class S> Response<S> ContrastProbe<S>::respond(const Matrix<S> &b) const {
    const Index n = b.rows();
    const Index rows = n * parts_of<S>;
    const Index products = n * contrast_sums;
    const auto kernel = [&](const Tile<float> &tile, double *sums) {
        for (Index i = 0; i < n; ++i) {
            if constexpr (is_complex<S>) {
                apply_complex_contrast(contrast_, tile.y[i], tile.weights, tile.length,
                                       n * tile.y.stride, tile.scratch[i],
                                       sums + i * contrast_sums);
            } else {
                apply_contrast(contrast_, tile.y[i], tile.weights, tile.length, tile.scratch[i],
                               sums + i * contrast_sums);
            }
        }
        add_products(tile.scratch, tile.y, tile.length, {sums + products, rows, rows});
    };
    const Sums sums = job_.pass<float>(pass(products + rows * rows, rows), b, kernel);
    const Matrix<> means = sums.means(0, n, contrast_sums);

    // E[g y^H], less its value for Gaussian outputs with the same second moments.
    Response<S> response{from_part_products<S>(sums.means(products, rows, rows)), {}};
    const Matrix<S> covariance = stride_ == 1 ? Matrix<S>::identity(n) : congruence(b, covariance_);
    Matrix<S> pseudo;
    if constexpr (is_complex<S>) {
        pseudo = times_adjoint(b * pseudo_covariance_, conjugated(b));
    }
    for (Index i = 0; i < n; ++i) {
        S *row = response.update.row(i);
        const double linear = power(row[i]) / std::max(std::real(covariance(i, i)), 1e-12);
        for (Index j = 0; j < n; ++j) {
            row[j] -= means(i, sum_slope) * covariance(i, j);
            if constexpr (is_complex<S>) {
                row[j] -= Complex(means(i, sum_twist_real), means(i, sum_twist_imag)) *
                          std::conj(pseudo(i, j));
            }
        }
        response.strengths.push_back(
            {std::real(row[i]), std::max(means(i, sum_power) - linear, 1e-12)});
    }
    return response;
}

template <class S> bool ContrastProbe<S>::is_mostly_flat(const Matrix<S> &b) const {
    const auto n = static_cast<float>(b.rows());
    const auto kernel = [n](const Tile<float> &tile, double *sums) {
        float *squares = tile.scratch[1];
        take_excess_powers(tile.y, n, tile.weights, tile.length, tile.scratch[0]);
        take_excess_powers(tile.y, n, tile.scratch[0], tile.length, squares);
        *sums += std::reduce(squares, squares + tile.length, 0.0);
    };
    const double gaussian = 2.0 * n / parts_of<S>; // the variance of |b y|^2
    return job_.pass<float>(pass(1, 2), b, kernel).mean(0) < gaussian;
}

// Disjoint pairs whose magnitudes are correlated beyond chance, the most correlated first.
template <class S> Pairs ContrastProbe<S>::dependent_pairs(const Matrix<S> &b) const {
    const Index n = b.rows();
    const auto kernel = [n](const Tile<float> &tile, double *sums) {
        for (Index i = 0; i < n; ++i) {
            take_magnitudes(tile.y[i], tile.weights, tile.length,
                            is_complex<S> ? n * tile.y.stride : 0, tile.scratch[i], sums + i);
        }
        add_products(tile.scratch, tile.scratch, tile.length, {sums + n, n, n}, Part::lower);
    };
    const Sums sums = job_.pass<float>(pass(n + n * n, n), b, kernel);
    const auto covariance = [&](Index i, Index j) {
        return sums.mean(n + i * n + j) - sums.mean(i) * sums.mean(j);
    };

    return disjoint_pairs(n, [&](Index i, Index j) {
        const double variances = std::max(covariance(i, i) * covariance(j, j), 1e-8);
        return samples() * square(covariance(i, j)) / variances - 9; // three standard errors
    });
}

template <class S>
Pairs ContrastProbe<S>::escape_saddles(Matrix<S> &b, const std::vector<Strength> &strengths) const {
    Pairs suspects = dependent_pairs(b);
    Pairs escaped;
    for (const S phase : phases<S>()) {
        if (job_.agree(suspects.empty())) {
            break;
        }
        Matrix<S> trial(2 * std::ssize(suspects), b.cols());
        for (Index k = 0; k < std::ssize(suspects); ++k) {
            std::copy_n(b.row(suspects[k].first), b.cols(), trial.row(2 * k));
            std::copy_n(b.row(suspects[k].second), b.cols(), trial.row(2 * k + 1));
            turn(trial, 2 * k, 2 * k + 1, phase);
        }
        const std::vector<Strength> turned = respond(trial).strengths;
        Pairs remaining;
        for (Index k = 0; k < std::ssize(suspects); ++k) {
            const auto [i, j] = suspects[k];
            const double here = std::abs(strengths[i].tau) + std::abs(strengths[j].tau);
            const double error = std::sqrt((strengths[i].gamma + strengths[j].gamma) / samples());
            const bool better =
                std::abs(turned[2 * k].tau) + std::abs(turned[2 * k + 1].tau) > here + error;
            if (better) {
                turn(b, i, j, phase);
            }
            (better ? escaped : remaining).emplace_back(i, j);
        }
        suspects = std::move(remaining);
    }
    return escaped;
}

template class ContrastProbe<double>;
template class ContrastProbe<Complex>;

} // namespace bss
