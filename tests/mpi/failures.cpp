// What goes wrong on one rank reaches all as one error. A deadlock shows as the test's time limit.
#include <atomic>
#include <cstdlib>
#include <functional>
#include <limits>
#include <new>
#include <utility>

#include "ranks.hpp"

using namespace bss::test;

namespace {

// The allocations left before one fails, or a negative number.
std::atomic<int64_t> allocations_left = -1;

struct Call {
    Signals x;
    bss_view share = uneven_shares(x)[rank()];
    std::string pipeline = "jade | oforia";
    Context context = attached_context();

    Outcome run() const { return try_fit(pipeline, share, context); }
};

void expect_one_error(const Outcome &outcome, bss_status status, const std::string &word) {
    expect(outcome.status == status && outcome.message.find(word) != std::string::npos &&
               outcome.model == nullptr,
           "an error about " + word + ", not " + std::to_string(outcome.status) + ": " +
               outcome.message);
    expect_same_everywhere(outcome.message, "message");
}

// Spoils the call on each rank in turn. The ranks must be in step again afterwards.
void on_each_rank(bss_status status, const std::string &word,
                  const std::function<void(Call &)> &spoil) {
    for (int culprit = 0; culprit < size(); culprit++) {
        Call call;
        if (rank() == culprit) {
            spoil(call);
        }
        expect_one_error(call.run(), status, word);
        expect(Call().run().status == BSS_OK, "the next fit to work");
    }
}

void a_nan(void **) {
    on_each_rank(BSS_ERROR_DATA, "NaN", [](Call &call) {
        const auto first = static_cast<const double *>(call.share.data) - call.x.values.data();
        call.x.values[first + 1001] = std::numeric_limits<double>::quiet_NaN();
    });
}

void other_channels(void **) {
    on_each_rank(BSS_ERROR_ARGUMENT, "channels", [](Call &call) { call.share.rows--; });
}

void complex_among_real(void **) {
    on_each_rank(BSS_ERROR_ARGUMENT, "element type", [](Call &call) { call.share.type = BSS_C64; });
}

void a_null_array(void **) {
    on_each_rank(BSS_ERROR_ARGUMENT, "NULL", [](Call &call) { call.share.data = nullptr; });
}

void another_descriptor(void **) {
    on_each_rank(BSS_ERROR_PIPELINE, "descriptor", [](Call &call) { call.pipeline = "jade"; });
    on_each_rank(BSS_ERROR_PIPELINE, "descriptor",
                 [](Call &call) { call.pipeline = "jade(tol=0.01) | oforia"; });
}

void a_malformed_descriptor(void **) {
    on_each_rank(BSS_ERROR_PIPELINE, "jaed", [](Call &call) { call.pipeline = "jaed"; });
}

void no_budget(void **) {
    on_each_rank(BSS_ERROR_MEMORY, "budget",
                 [](Call &call) { bss_context_set_memory(call.context, 16); });
}

void no_samples_anywhere(void **) {
    Call call;
    call.share.cols = 0;
    expect_one_error(call.run(), BSS_ERROR_DATA, "samples");
}

bool on_any_rank(bool holds) {
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return holds;
}

// Fails a fit at its first chance, then at its second, and so on until it runs out of chances.
// `try_with` counts the chances down from `left`, and fails at the one that finds 0.
void at_every_chance(bss_status status, const std::string &word, int least,
                     const std::function<Outcome(int64_t &left)> &try_with) {
    for (const int culprit : {0, size() - 1}) {
        for (int64_t chance = 0;; chance++) {
            int64_t left = rank() == culprit ? chance : -1;
            const Outcome outcome = try_with(left);
            if (on_any_rank(left >= 0)) {
                expect(outcome.status == BSS_OK && chance >= least, "success in the end, only");
                break;
            }
            expect_one_error(outcome, status, word);
        }
    }
}

void a_cancellation_at_any_time(void **) {
    const Call call;
    at_every_chance(BSS_ERROR_CANCELLED, "cancel", 3, [&](int64_t &left) {
        const auto count_down = [](void *user, const char *, double) -> int32_t {
            return (*static_cast<int64_t *>(user))-- == 0;
        };
        bss_context_set_progress(call.context, count_down, &left);
        return call.run();
    });
}

void a_read_error_at_any_time(void **) {
    struct Reader {
        bss_view share;
        int64_t &left;
        bool done = false;
    };
    const auto read = [](void *user, bss_block *block) -> int32_t {
        auto &reader = *static_cast<Reader *>(user);
        if (!std::exchange(reader.done, true)) {
            block->samples = reader.share;
        }
        return reader.left-- == 0;
    };
    const auto rewind = [](void *user) -> int32_t {
        auto &reader = *static_cast<Reader *>(user);
        reader.done = false;
        return reader.left-- == 0;
    };
    const Call call;
    at_every_chance(BSS_ERROR_IO, "rank", 3, [&](int64_t &left) {
        Reader reader{call.share, left};
        bss_model *model = nullptr;
        const bss_status status = bss_fit_source(call.context, call.pipeline.c_str(), read, rewind,
                                                 &reader, nullptr, nullptr, &model);
        return Outcome{status, call.context.error(), model};
    });
}

void an_allocation_failing_at_any_time(void **) {
    const Call call;
    bss_context_set_threads(call.context, 1);
    call.run(); // loads the modules, which happens once
    at_every_chance(BSS_ERROR_MEMORY, "memory", 50, [&](int64_t &left) {
        bss_model *model = nullptr;
        allocations_left = left;
        const bss_status status = bss_fit(call.context, "jade | oforia", &call.share, &model);
        left = allocations_left.exchange(-1);
        return Outcome{status, call.context.error(), model};
    });
}

} // namespace

// These replace the library's too.
void *operator new(std::size_t bytes) {
    void *memory = allocations_left-- == 0 ? nullptr : std::malloc(bytes);
    return memory != nullptr ? memory : throw std::bad_alloc();
}
void *operator new(std::size_t bytes, const std::nothrow_t &) noexcept {
    return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void *memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void *memory, std::size_t) noexcept { std::free(memory); }

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_nan),
        cmocka_unit_test(other_channels),
        cmocka_unit_test(complex_among_real),
        cmocka_unit_test(a_null_array),
        cmocka_unit_test(another_descriptor),
        cmocka_unit_test(a_malformed_descriptor),
        cmocka_unit_test(no_budget),
        cmocka_unit_test(no_samples_anywhere),
        cmocka_unit_test(a_cancellation_at_any_time),
        cmocka_unit_test(a_read_error_at_any_time),
        cmocka_unit_test(an_allocation_failing_at_any_time),
    };
    return run_on_every_rank(tests);
}
