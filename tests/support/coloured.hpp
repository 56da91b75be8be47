// Sources with time structure.
#pragma once

#include "support/support.hpp"

namespace bss::test {

// First-order autoregressive sources of unit variance, one for each pole, and a random mixture.
template <class S>
Mixture<S> coloured_mixture(const std::vector<S> &poles, Law law, Index samples,
                            std::uint64_t seed) {
    const Index n = std::ssize(poles);
    Random random(seed);
    const auto draw = [&]() -> S {
        if constexpr (is_complex<S>) {
            return Complex{random.draw(law), random.draw(law)} / std::sqrt(2.0);
        } else {
            return random.draw(law);
        }
    };
    Matrix<S> sources(n, samples);
    for (Index i = 0; i < n; ++i) {
        sources(i, 0) = draw();
        for (Index t = 1; t < samples; ++t) {
            sources(i, t) = poles[i] * sources(i, t - 1) + std::sqrt(1 - power(poles[i])) * draw();
        }
    }
    const Matrix<S> mixing = random.gaussian<S>(n, n);
    return {sources, mixing, mixing * sources};
}

struct Averages {
    double measured;
    double predicted;
};

// The interference in dB over all outputs of the mixtures make(0) to make(trials - 1).
template <class Make> Averages average_interference(const char *pipeline, Index trials, Make make) {
    const Context context(1);
    Averages sums{};
    for (Index trial = 0; trial < trials; ++trial) {
        [&]<class S>(const Mixture<S> &m) {
            const Model model = fit(pipeline, m.x, context);
            sums.measured += std::pow(10, isr(model.unmixing<S>() * m.mixing) / 10);
            for (const double predicted : model.interference()) {
                sums.predicted += predicted / m.x.rows();
            }
        }(make(trial));
    }
    return {decibels(sums.measured / trials), decibels(sums.predicted / trials)};
}

} // namespace bss::test
