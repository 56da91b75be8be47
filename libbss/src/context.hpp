// The context, and the barrier that every function of the C API stands behind.
#pragma once

#include "numerics/aligned.hpp"
#include "src/collective.hpp"
#include "src/pool.hpp"

#include <array>
#include <chrono>

struct bss_context {
    struct ListedStage {
        std::string name, help, json;
    };

    bss::Pool pool;
    bss::AlignedBytes workspaces; // kept between fits, since fresh pages slow a small one
    bss::Collective collective;
    bss::Index memory = 0;
    bss_progress_fn progress = nullptr;
    void *progress_user = nullptr;
    const char *shown_stage = nullptr;
    std::chrono::steady_clock::time_point shown_at;

    std::array<char, 1024> error{};
    std::string model_json;
    std::vector<ListedStage> listing;

    // Sets the message without allocating, and returns the status.
    bss_status report(bss_status status, const char *message) noexcept;

    bss::Index memory_budget() const;

    // Throws if the user cancels.
    void show_progress(const char *stage, double fraction);
};

namespace bss {

// Runs body(), which returns nothing or a status, and turns any exception into a status.
template <class Body> bss_status guarded(bss_context *context, Body body) noexcept {
    if (context == nullptr) {
        return BSS_ERROR_ARGUMENT;
    }
    context->error[0] = '\0';
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return BSS_OK;
        } else {
            return body();
        }
    } catch (...) {
        const Failure failure = current_failure();
        return context->report(failure.status, failure.message);
    }
}

} // namespace bss
