// A fourth-order Butterworth high-pass filter, run on every channel alike.
#pragma once

#include "failure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace bss::cli {

class Highpass {
  public:
    // `cutoff` is a fraction of the sampling rate. Each channel's output is centred on its `level`.
    Highpass(double cutoff, std::vector<double> levels)
        : sections_{Section(cutoff, 1), Section(cutoff, 3)}, levels_(std::move(levels)) {}

    // The next sample does not follow the last.
    void restart() { first_.clear(); }

    template <class Real> void filter(Real *sample) {
        const std::size_t channels = levels_.size();
        // As if the first sample had always been there, so that an offset does not ring.
        if (first_.empty()) {
            first_.assign(sample, sample + channels);
            signal_.resize(channels);
            for (Section &section : sections_) {
                section.delayed.assign(2 * channels, 0);
            }
        }
        std::transform(sample, sample + channels, first_.begin(), signal_.begin(), std::minus());
        for (Section &section : sections_) {
            section.step(signal_);
        }
        std::transform(signal_.begin(), signal_.end(), levels_.begin(), sample, std::plus());
    }

  private:
    // The bilinear transform of the poles at an angle of `eighths` · π/8.
    struct Section {
        Section(double cutoff, int eighths) {
            const double k = std::tan(std::numbers::pi * cutoff);
            const double damping = 2 * std::cos(std::numbers::pi * eighths / 8);
            const double gain = 1 / (1 + damping * k + k * k);
            coefficients = {gain, 2 * (k * k - 1) * gain, (1 - damping * k + k * k) * gain};
        }

        void step(std::vector<double> &signal) {
            const auto [gain, a1, a2] = coefficients;
            double *once = delayed.data(), *twice = once + signal.size();
            for (std::size_t k = 0; k < signal.size(); ++k) {
                const double x = gain * signal[k], y = x + once[k];
                once[k] = twice[k] - 2 * x - a1 * y;
                twice[k] = x - a2 * y;
                signal[k] = y;
            }
        }

        std::array<double, 3> coefficients{};
        std::vector<double> delayed;
    };

    std::array<Section, 2> sections_;
    std::vector<double> levels_, first_, signal_;
};

} // namespace bss::cli
