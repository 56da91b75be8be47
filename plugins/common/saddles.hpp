// A search can come to rest half-way between two sources, where its gradient vanishes too.
#pragma once

#include "numerics/matrix.hpp"

#include <numbers>

namespace bss {

using Pairs = std::vector<std::pair<Index, Index>>;

// Pairs that share no output and whose suspicion(i, j) is positive, the most suspect first.
template <class Suspicion> Pairs disjoint_pairs(Index n, Suspicion suspicion) {
    std::vector<std::pair<double, std::pair<Index, Index>>> suspects;
    for (Index i = 0; i < n; ++i) {
        for (Index j = 0; j < i; ++j) {
            if (const double value = suspicion(i, j); value > 0) {
                suspects.push_back({-value, {i, j}});
            }
        }
    }
    std::sort(suspects.begin(), suspects.end());
    Pairs pairs;
    std::vector<bool> taken(n);
    for (const auto &suspect : suspects) {
        const auto [i, j] = suspect.second;
        if (!taken[i] && !taken[j]) {
            taken[i] = taken[j] = true;
            pairs.emplace_back(i, j);
        }
    }
    return pairs;
}

// Small fixed entries with no pattern, to move a start off a saddle that symmetric data put it on.
template <class S> Matrix<S> nudge(Index n) {
    return Matrix<S>::from(n, n, [n](Index i, Index j) {
        const double angle = square(static_cast<double>(i * n + j));
        if constexpr (is_complex<S>) {
            return std::polar(0.01, angle);
        } else {
            return 0.01 * std::sin(angle);
        }
    });
}

// Turns row i towards row j, after giving that a phase. Row j is also reflected.
template <class S>
void turn(Matrix<S> &b, Index i, Index j, S phase = 1, double angle = std::numbers::pi / 4) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (Index k = 0; k < b.cols(); ++k) {
        const S first = b(i, k);
        const S second = phase * b(j, k);
        b(i, k) = cosine * first + sine * second;
        b(j, k) = sine * first - cosine * second;
    }
}

} // namespace bss
