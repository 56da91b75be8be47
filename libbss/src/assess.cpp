#include "src/assess.hpp"

#include "src/shape_kernel.hpp"

namespace bss {
namespace {

// With this much interference, an output is as much its neighbours as itself.
constexpr double inseparable = 0.5;

std::vector<bss_shape> measure_shapes(State &state) {
    state.normalise();
    const Index n = state.view().components;
    ShapeKernel kernel{state.is_complex(), state.engine().suits_floats()};
    bss_pass pass{};
    pass.kernel = ShapeKernel::run;
    pass.user = &kernel;
    pass.sums = n * ShapeKernel::sums_per_output;
    pass.type = kernel.in_floats ? BSS_F32 : BSS_F64;
    Vector sums(pass.sums);
    const double weight = state.pass(pass, sums.data());

    std::vector<bss_shape> shapes;
    for (Index i = 0; i < n; ++i) {
        const auto moment = [&](Index which) {
            return sums[i * ShapeKernel::sums_per_output + which] / weight;
        };
        const double variance = moment(ShapeKernel::second);
        const double fourth = moment(ShapeKernel::fourth) / square(variance);
        const double skew =
            square(moment(ShapeKernel::third_real)) + square(moment(ShapeKernel::third_imag));
        const double noncircularity =
            (square(moment(ShapeKernel::square_real)) + square(moment(ShapeKernel::square_imag))) /
            square(variance);
        const double spread =
            (moment(ShapeKernel::sixth) - skew) / std::pow(variance, 3) - square(fourth);
        // Binary sources have no spread, which leaves the errors of the next order in 1 / T.
        const double least = 1 / state.view().effective_samples;
        shapes.push_back({fourth - 2 - noncircularity, std::max(least, spread), noncircularity});
    }
    return shapes;
}

// A separator finds some kurtosis in any g Gaussian outputs, and more the more there are to mix.
// This takes it out of the largest group of outputs that have no more than that.
void discount_chance(std::vector<bss_shape> &shapes, double samples) {
    const auto significance = [&](const bss_shape &shape) {
        const double gaussian = 2 + shape.noncircularity;
        const double error = std::sqrt((4 + 20 * shape.noncircularity) / samples);
        // Light tails are measured more exactly than heavy ones.
        const double size =
            shape.kurtosis >= 0
                ? shape.kurtosis
                : gaussian / 2 * (square(gaussian / (gaussian + shape.kurtosis)) - 1);
        return size / error;
    };
    std::vector<std::pair<double, bss_shape *>> ranked;
    ranked.reserve(shapes.size());
    for (bss_shape &shape : shapes) {
        ranked.emplace_back(significance(shape), &shape);
    }
    std::sort(ranked.begin(), ranked.end());
    auto gaussians = ranked.size();
    while (gaussians > 0 && ranked[gaussians - 1].first > 2 + 1.5 * std::sqrt(gaussians)) {
        --gaussians;
    }
    for (std::size_t k = 0; k < gaussians; ++k) {
        ranked[k].second->kurtosis = 0;
    }
}

Vector evaluate(bss_interference_fn formula, std::vector<bss_shape> shapes, double samples) {
    discount_chance(shapes, samples);
    Vector interference(shapes.size());
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        for (std::size_t j = 0; j < shapes.size(); ++j) {
            interference[i] += i != j ? formula(&shapes[i], &shapes[j]) / samples : 0;
        }
    }
    return interference;
}

} // namespace

void assess(State &state) {
    state.begin_stage("report", 0);
    Report &report = state.report;
    report.interference = state.predicted();
    const bss_interference_fn formula = state.formula();
    const double samples = state.view().effective_samples;

    // A prediction is about the samples that the separator saw, and the kurtosis about the raw
    // ones.
    const bool filtered = !state.engine().preparation.taps.empty();
    std::vector<bss_shape> shapes;
    if (formula != nullptr) {
        shapes = measure_shapes(state);
        report.interference = evaluate(formula, shapes, samples);
    }
    if (filtered) {
        state.remove_filter();
    }
    if (filtered || shapes.empty()) {
        shapes = measure_shapes(state);
    }
    for (const bss_shape &shape : shapes) {
        report.kurtosis.push_back(shape.kurtosis);
    }
    for (double &interference : report.interference) {
        interference = interference < 1 ? std::max(0.0, interference) : 1;
    }
}

void note_inseparable(Report &report) {
    std::string components;
    Index count = 0;
    for (std::size_t i = 0; i < report.interference.size(); ++i) {
        if (report.interference[i] >= inseparable) {
            components += text(count++ > 0 ? ", " : "", i + 1);
        }
    }
    if (count > 0) {
        report.add_note(text(
            count > 1 ? "components " : "component ", components, count > 1 ? " are" : " is",
            " not separable: too Gaussian or too alike for this method and this many samples"));
    }
}

} // namespace bss
