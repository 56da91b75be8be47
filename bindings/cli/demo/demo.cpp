// Mixes four signals, recovers them from the mixtures alone, and says how well.
#include "library.hpp"
#include "plot.hpp"

#include <array>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <random>

namespace {

using namespace bss::cli;

constexpr Index count = 4, samples = 20000, plotted = 1000;
constexpr double rate = 500;
constexpr std::array names{"tone", "sawtooth", "heartbeat", "noise"};
constexpr double mixing[count][count] = {
    {1.0, 0.8, 0.7, -0.6}, {-0.7, 1.0, 0.6, 0.8}, {0.8, -0.6, 1.0, 0.9}, {0.9, 0.9, -0.6, 0.7}};

// Each has about unit variance.
Block make_signals() {
    std::mt19937 random(1);
    Block signals;
    double *sample = signals.reshape<double>(samples, count, false);
    for (Index t = 0; t < samples; ++t, sample += count) {
        const double time = double(t) / rate;
        const double since_beat = (std::fmod(time * 2.17, 1) - 0.5) / 0.025;
        sample[0] = 1.4 * std::sin(2 * std::numbers::pi * 7.3 * time);
        sample[1] = 3.5 * (std::fmod(time * 3.1, 1) - 0.5);
        sample[2] = 5.5 * (1 - since_beat * since_beat) * std::exp(-since_beat * since_beat / 2);
        sample[3] = 3.5 * (double(random()) / std::mt19937::max() - 0.5);
    }
    return signals;
}

Block mix(const Block &signals) {
    const auto &s = std::get<std::vector<double>>(signals.values);
    Block mixtures;
    double *x = mixtures.reshape<double>(samples, count, false);
    for (Index t = 0; t < samples; ++t) {
        for (Index i = 0; i < count; ++i) {
            x[t * count + i] = std::inner_product(mixing[i], mixing[i] + count, &s[t * count], 0.0);
        }
    }
    return mixtures;
}

// The power of all else over that of the signal, in dB, in the channel where it is clearest.
double interference(const Block &signals, Index signal, const Block &channels) {
    const auto covariance = [](const Block &a, Index i, const Block &b, Index j) {
        const auto &u = std::get<std::vector<double>>(a.values);
        const auto &v = std::get<std::vector<double>>(b.values);
        double sum_u = 0, sum_v = 0, products = 0;
        for (Index t = 0; t < samples; ++t) {
            sum_u += u[t * a.channels + i];
            sum_v += v[t * b.channels + j];
            products += u[t * a.channels + i] * v[t * b.channels + j];
        }
        return products - sum_u * sum_v / samples;
    };
    double share = 0;
    for (Index k = 0; k < channels.channels; ++k) {
        share = std::max(share, std::pow(covariance(signals, signal, channels, k), 2) /
                                    covariance(signals, signal, signals, signal) /
                                    covariance(channels, k, channels, k));
    }
    return 10 * std::log10(1 / share - 1);
}

Panel panel_of(Block block, const char *title, const char *noun) {
    std::vector<std::string> labels(block.channels);
    for (Index k = 0; k < block.channels; ++k) {
        labels[k] = cat(noun, ' ', k + 1);
    }
    block.rows = plotted;
    Panel panel(title, labels, plotted);
    panel.add(block);
    return panel;
}

void demonstrate(const char *plot_path) {
    const Block signals = make_signals(), mixtures = mix(signals);

    const Context context;
    const bss_view x = mixtures.view();
    const Model model = context.make(bss_fit, "", &x);
    Block sources;
    sources.reshape<double>(samples, bss_model_components(model.get()), false);
    const bss_buffer y = sources.buffer();
    context.check(bss_transform(context, model.get(), &x, &y));

    std::printf("Mixed %d signals of %d samples, and separated them with\n  %s\n\n", int(count),
                int(samples), bss_model_pipeline(model.get()));
    std::printf("Interference in each signal (-30 dB is a thousandth of its power):\n");
    std::printf("%12s  %12s  %12s\n", "", "best mixture", "separated");
    for (Index k = 0; k < count; ++k) {
        std::printf("%12s  %9.1f dB  %9.1f dB\n", names[k], interference(signals, k, mixtures),
                    interference(signals, k, sources));
    }
    PendingFile plot(plot_path);
    plot.file().write(draw(panel_of(mixtures, "What the sensors record", "mixture"),
                           panel_of(sources, "What libbss recovers", "source"), rate, false));
    PendingFile::commit({&plot});
    std::printf("\nThe plot is in %s\n", plot_path);
}

} // namespace

int main(int argc, char **argv) {
    try {
        demonstrate(argc > 1 ? argv[1] : "demo.svg");
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "bss-demo: %s\n", error.what());
        return 1;
    }
}
