// The default pipeline. It picks its start by counting operations, never by timing.
#include "common/stage.hpp"

namespace bss {
namespace {

// Whether `cumulants | jade` costs less than FastICA's search, and fits in the budget.
bool prefers_jade(const bss_state &state) {
    const auto n = static_cast<double>(state.components);
    const auto samples = static_cast<double>(state.samples);
    const double rows = state.is_complex ? 2 * n : n;
    const auto memory = static_cast<double>(state.memory);

    // In multiply-adds on floats. Without a working copy, every pass reads the source again.
    const bool has_copy = sizeof(float) * rows * samples < memory;
    const double reading = has_copy ? 0 : 100 * rows * samples;
    const double moments = rows * (rows + 1) * (rows + 2) * (rows + 3) / 24;
    const double jade =
        (6 * moments + 30 * rows) * samples + 300 * n * n * n * moments / rows + reading;

    // Real FastICA hands over to `score` from a subsample; complex FastICA has to finish.
    const double visited =
        10 * std::min(samples, std::max(2000.0, 100 * n)) + (state.is_complex ? 3 * samples : 0);
    const double fastica =
        (2 * rows + 30) * rows * visited + 10 * (2e5 + 300 * n * n * n + reading);
    return jade < fastica && 4 * sizeof(double) * square(n * n) < memory;
}

void expand(Job &job) {
    const bss_state &state = job.state();
    const auto forwarded = [&job](const char *option) {
        return job.word(option) == "auto" ? "" : text(option, "=", job.real(option));
    };
    const std::string limit = forwarded("max_iter");
    const std::string tolerance = forwarded("tol");
    const auto stage = [&limit](const char *name, const std::string &option) {
        return text(name, "(", option, option.empty() || limit.empty() ? "" : ", ", limit, ")");
    };

    const bool jade = prefers_jade(state);
    if (state.is_complex) {
        job.expand(jade ? "cumulants | " + stage("jade", tolerance) : stage("fastica", tolerance));
    } else {
        job.expand(text(jade ? "cumulants | " + stage("jade", "") : stage("fastica", "tol=rough"),
                        " | ", stage("score", tolerance)));
    }
}

constexpr std::array options{
    real_option("tol", "auto", {1e-12, 1e3, "auto"}, "the `tol` of the last stage"),
    integer_option("max_iter", "auto", {1, 1e9, "auto"}, "the `max_iter` of each stage"),
};

const Stage automatic({
    .name = "auto",
    .help = "The default: the cheaper of jade and fastica, then score if the samples are real",
    .needs = BSS_WHITE,
    .provides = BSS_SEPARATED,
    .traits = BSS_TRAIT_SHORTHAND,
    .options = options,
    .run = expand,
    .run_complex = expand,
});

} // namespace
} // namespace bss
