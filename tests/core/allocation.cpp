// Replaces operator new, to fail each allocation in turn and to measure the memory in use.
#include <malloc.h>

#include <atomic>

#include "support/blocks.hpp"

using namespace bss;
using namespace bss::test;

namespace {

std::atomic<Index> until_failure{-1};
std::atomic<Index> bytes_in_use;
std::atomic<Index> peak_bytes;

} // namespace

[[gnu::noinline]] void *operator new(std::size_t size) {
    void *block = until_failure-- == 0 ? nullptr : std::malloc(size);
    if (block == nullptr) {
        throw std::bad_alloc();
    }
    peak_bytes = std::max<Index>(peak_bytes, bytes_in_use += malloc_usable_size(block));
    return block;
}

void *operator new(std::size_t size, const std::nothrow_t &) noexcept {
    try {
        return operator new(size);
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

[[gnu::noinline]] void operator delete(void *block) noexcept {
    bytes_in_use -= malloc_usable_size(block);
    std::free(block);
}

void operator delete(void *block, std::size_t) noexcept { operator delete(block); }

namespace {

void survives_each_failure(const char *pipeline, const bss_view &x) {
    const Model expected = try_fit(pipeline, x).model;
    Index failures = 0;
    for (bool failed = true; failed; failures += failed) {
        const Index before = bytes_in_use;
        bss_context *context = nullptr;
        bss_model *model = nullptr;
        until_failure = failures;
        bss_status status = bss_context_create(&context);
        if (status == BSS_OK) {
            bss_context_set_threads(context, 2);
            status = bss_fit(context, pipeline, &x, &model);
        }
        failed = until_failure.exchange(-1) < 0;
        // The standard sorts carry on without their optional buffers.
        if (status >= 0) {
            assert_true(Model(model).kurtosis() == expected.kurtosis());
        } else {
            assert_true(failed && model == nullptr);
            assert_int_equal(status, BSS_ERROR_MEMORY);
        }
        bss_context_destroy(context);
        assert_int_equal(bytes_in_use, before);
    }
    assert_true(failures > 50);
}

void each_failure_gives_an_error_and_no_leak(void **) {
    const Matrix<> x = mixture({Law::uniform, Law::laplace}, 3, 600, 1).x;
    for (const char *pipeline :
         {"auto", "jade | oforia", "jade(solver=lbfgs, max_iter=2)", "acdc(max_iter=2)",
          "innovations | sobi", "jo | ijo", "picard(max_iter=2)", "aijo"}) {
        survives_each_failure(pipeline, view_of(x));
    }
    survives_each_failure("whiten",
                          view_of(mixture({Law::uniform}, 8, 6000, 2).x)); // starts a thread
}

template <class Fit> double peak_of(Fit fit) {
    const Index before = peak_bytes = bytes_in_use.load();
    fit();
    return static_cast<double>(peak_bytes - before);
}

void memory_does_not_grow_with_the_samples(void **) {
    const Matrix<> x = mixture({Law::uniform}, 8, 1'000'000, 3).x;
    const bss_view part{x.data(), BSS_F64, 8, 250'000, x.cols(), 1};
    const auto in_memory = [](const bss_view &view) {
        return peak_of([&] { fit("jade | oforia", view, Context(2)); });
    };
    const auto pulled = [](const bss_view &view) {
        return peak_of([&] { Blocks{view, 5000}.fit("jade | oforia", Context(2)); });
    };
    assert_below(in_memory(view_of(x)), 1.05 * in_memory(part));
    assert_below(in_memory(view_of(x)), 1e6);
    assert_below(pulled(view_of(x)), 1.5 * pulled(part));
    assert_below(pulled(view_of(x)), 12e6);

    // With no room for a working copy, passes over a subsample must not hold what lies between.
    const Context tight(2);
    tight.require(bss_context_set_memory(tight, 4'000'000));
    assert_below(peak_of([&] {
                     tight.require(Blocks{view_of(x), 5000}.fit("auto", tight).status);
                 }),
                 16e6);
}

void a_fit_keeps_to_its_budget(void **) {
    const Matrix<> x = mixture({Law::uniform, Law::laplace}, 24, 50'000, 4).x;
    const Context context(2);
    for (const char *pipeline : {"auto", "jade", "jacobi"}) {
        for (const Index budget : {4'000'000, 12'000'000}) {
            context.require(bss_context_set_memory(context, budget));
            assert_below(peak_of([&] { fit(pipeline, x, context); }), budget);
        }
    }
}

void a_transposed_array_is_refused_before_any_large_allocation(void **) {
    const Matrix<> x(20'000, 8);
    assert_below(
        peak_of([&] { assert_mentions(try_fit("auto", view_of(x)).message, "transpose"); }),
        100'000);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_gives_an_error_and_no_leak),
        cmocka_unit_test(memory_does_not_grow_with_the_samples),
        cmocka_unit_test(a_fit_keeps_to_its_budget),
        cmocka_unit_test(a_transposed_array_is_refused_before_any_large_allocation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
