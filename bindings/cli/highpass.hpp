// A fourth-order Butterworth high-pass filter, run on every channel alike.
#pragma once

#include "failure.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace bss::cli {

class Highpass {
  public:
    // `cutoff` is a fraction of the sampling rate. Each channel's output is centred on its `level`.
    Highpass(double cutoff, std::vector<double> levels)
        : sections_{Section(cutoff, 1), Section(cutoff, 3)}, levels_(std::move(levels)),
          channels_(levels_.size()) {}

    // The next sample does not follow the last.
    void restart() { started_ = false; }

    template <class Real> void filter(Real *sample) {
        for (std::size_t k = 0; k < channels_.size(); ++k) {
            Channel &channel = channels_[k];
            // As if the first value had always been there, so that an offset does not ring.
            if (!started_) {
                channel = {.first = sample[k], .delays = {}};
            }
            const double half = sections_[0].step(sample[k] - channel.first, channel.delays[0]);
            sample[k] = Real(levels_[k] + sections_[1].step(half, channel.delays[1]));
        }
        started_ = true;
    }

  private:
    using Delays = std::array<double, 2>;

    // The bilinear transform of the poles at an angle of `eighths` · π/8.
    struct Section {
        Section(double cutoff, int eighths) {
            const double k = std::tan(std::numbers::pi * cutoff);
            const double damping = 2 * std::cos(std::numbers::pi * eighths / 8);
            gain = 1 / (1 + damping * k + k * k);
            a1 = 2 * (k * k - 1) * gain;
            a2 = (1 - damping * k + k * k) * gain;
        }

        double step(double x, Delays &delays) const {
            const double y = gain * x + delays[0];
            delays = {-2 * gain * x - a1 * y + delays[1], gain * x - a2 * y};
            return y;
        }

        double gain, a1, a2;
    };

    struct Channel {
        double first;
        std::array<Delays, 2> delays;
    };

    std::array<Section, 2> sections_;
    std::vector<double> levels_;
    std::vector<Channel> channels_;
    bool started_ = false;
};

} // namespace bss::cli
