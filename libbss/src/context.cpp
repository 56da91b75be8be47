#include "src/context.hpp"

#include "src/machine.hpp"

#include <cstring>

using namespace bss;

bss_status bss_context::report(bss_status status, const char *message) noexcept {
    std::size_t length = strnlen(message, error.size() - 1);
    // A message that is too long must not end inside a UTF-8 character.
    while (length > 0 && (message[length] & 0xC0) == 0x80) {
        --length;
    }
    std::memcpy(error.data(), message, length);
    error[length] = '\0';
    return status;
}

Index bss_context::memory_budget() const { return memory > 0 ? memory : available_memory() / 2; }

void bss_context::show_progress(const char *stage, double fraction) {
    if (progress == nullptr) {
        return;
    }
    // A callback may be slow, as when it takes an interpreter's lock.
    const auto now = std::chrono::steady_clock::now();
    if (stage == shown_stage && now < shown_at + std::chrono::milliseconds(10)) {
        return;
    }
    shown_stage = stage;
    shown_at = now;
    if (progress(progress_user, stage, std::clamp(fraction, 0.0, 1.0)) != 0) {
        throw Error(BSS_ERROR_CANCELLED, "cancelled by the progress callback");
    }
}

const char *bss_version() { return BSS_VERSION; }

bss_status bss_context_create(bss_context **context) {
    if (context == nullptr) {
        return BSS_ERROR_ARGUMENT;
    }
    *context = new (std::nothrow) bss_context;
    return *context != nullptr ? BSS_OK : BSS_ERROR_MEMORY;
}

void bss_context_destroy(bss_context *context) { delete context; }

const char *bss_context_error(const bss_context *context) {
    return context != nullptr ? context->error.data() : "the context is NULL";
}

bss_status bss_context_set_threads(bss_context *context, int64_t threads) {
    return guarded(context, [&] {
        constexpr Index max_threads = 1024;
        if (threads < 0 || threads > max_threads) {
            throw Error(BSS_ERROR_ARGUMENT, "threads must be from 0 to ", max_threads);
        }
        context->pool.resize(threads);
    });
}

bss_status bss_context_set_memory(bss_context *context, int64_t bytes) {
    return guarded(context, [&] {
        if (bytes < 0) {
            throw Error(BSS_ERROR_ARGUMENT, "the memory budget is negative");
        }
        context->memory = bytes;
    });
}

bss_status bss_context_set_progress(bss_context *context, bss_progress_fn progress, void *user) {
    return guarded(context, [&] {
        context->progress = progress;
        context->progress_user = user;
    });
}

bss_status bss_context_set_collective(bss_context *context, int64_t rank, int64_t ranks,
                                      bss_reduce_fn reduce, bss_broadcast_fn broadcast,
                                      void *user) {
    return guarded(context, [&] {
        if (ranks < 1) {
            throw Error(BSS_ERROR_ARGUMENT,
                        "there are no ranks; with MPI, pass an intracommunicator, "
                        "between MPI_Init and MPI_Finalize");
        }
        if (rank < 0 || rank >= ranks) {
            throw Error(BSS_ERROR_ARGUMENT, "there is no rank ", rank, " among ", ranks);
        }
        if (ranks > 1 && (reduce == nullptr || broadcast == nullptr)) {
            throw Error(BSS_ERROR_ARGUMENT, "a collective hook is NULL");
        }
        context->collective = Collective(rank, ranks, reduce, broadcast, user);
    });
}
