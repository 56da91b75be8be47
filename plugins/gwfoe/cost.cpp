#include "gwfoe/cost.hpp"

#include "common/gwfoe/moment_tensor.hpp"
#include "numerics/dispatch.hpp"

namespace bss::gwfoe {
namespace {

// Nanoseconds on two Zen 5 cores; only their ratios matter. `./run bench jacobi` checks them.
constexpr double to_add_to_a_moment = 0.009;
constexpr double to_turn_a_moment = 0.36;
constexpr double to_turn_a_cached_sample = 0.11;
constexpr double to_fetch_a_sample = 0.21;
constexpr double to_start_a_pass = 500;

// Arithmetic alone limits the sums of moments, so narrower vectors cost them more than the rest.
constexpr double on_narrower_vectors = 1.65;

// A working copy this large gets no help from the caches.
constexpr double uncached_bytes = 100e6;

// What a pass of either driver needs for its tiles.
constexpr double workspace_bytes = 1e6;

// The ways to choose four of n things, with repeats.
double quadruples(double n) { return n * (n + 1) * (n + 2) * (n + 3) / 24; }

} // namespace

bool prefers_moments(const bss_state &state) {
    const auto n = static_cast<double>(state.components);
    const auto samples = static_cast<double>(state.samples);
    const double copy_bytes = sizeof(double) * (n + 1) * samples;

    // The moments are also summed apart from the tensor: once by the stage, and twice by the host.
    const double moment_bytes =
        MomentTensor::bytes(state.components) + 4 * sizeof(double) * quadruples(n);
    const double room = static_cast<double>(state.memory) - workspace_bytes;
    if (moment_bytes > room || 1.1 * copy_bytes > room) {
        return moment_bytes < 1.1 * copy_bytes;
    }

    const double tables = std::ceil(n / 2);
    const double sweeps = 7 + 450 * n / samples;
    const double rounds = sweeps * (2 * tables - 1);
    const double per_sample =
        to_turn_a_cached_sample + to_fetch_a_sample * std::min(1.0, copy_bytes / uncached_bytes);
    const double jo = rounds * (to_start_a_pass + n * samples * per_sample);
    const double per_moment = to_add_to_a_moment * (has_widest_vectors() ? 1 : on_narrower_vectors);
    const double ijo =
        samples * quadruples(n) * per_moment + rounds * 16 * quadruples(tables) * to_turn_a_moment;
    return ijo < jo;
}

} // namespace bss::gwfoe
