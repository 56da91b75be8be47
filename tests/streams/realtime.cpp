// A push allocates nothing and takes no lock. This program stands in for the C library's allocator
// and locks, and counts the calls; the sanitizers do the same, so it is not built with them.
#include <dlfcn.h>
#include <pthread.h>

#include "support/stream.hpp"

using namespace bss;
using namespace bss::test;

namespace {

thread_local Index allocations = 0;
thread_local Index locks = 0;

template <class Function> Function *next_definition(const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
}

} // namespace

extern "C" {

void *__libc_malloc(std::size_t);
void *__libc_calloc(std::size_t, std::size_t);
void *__libc_realloc(void *, std::size_t);
void *__libc_memalign(std::size_t, std::size_t);
void __libc_free(void *);

void *malloc(std::size_t size) noexcept { return ++allocations, __libc_malloc(size); }

void *calloc(std::size_t count, std::size_t size) noexcept {
    return ++allocations, __libc_calloc(count, size);
}

void *realloc(void *block, std::size_t size) noexcept {
    return ++allocations, __libc_realloc(block, size);
}

void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return ++allocations, __libc_memalign(alignment, size);
}

void free(void *block) noexcept {
    allocations += block != nullptr;
    __libc_free(block);
}

int pthread_mutex_lock(pthread_mutex_t *mutex) noexcept {
    return ++locks, next_definition<int(pthread_mutex_t *)>("pthread_mutex_lock")(mutex);
}

// The lock around the first use of a function's static variable.
int __cxa_guard_acquire(std::int64_t *guard) {
    return ++locks, next_definition<int(std::int64_t *)>("__cxa_guard_acquire")(guard);
}
}

namespace {

// Dropouts, a dead channel, overflow and refusals all take paths of their own.
template <class S> void pushes_quietly(const char *pipeline, Matrix<S> x) {
    std::fill_n(x.row(1) + 1000, 3000, 0);
    x(0, 5000) = 1e200;
    x(2, 7050) = std::nan("");
    const Index type = view_of(x).type;

    const Index allocations_before = allocations;
    const Index locks_before = locks;
    const Stream stream(pipeline, x.rows(), type);
    assert_true(allocations > allocations_before && locks > locks_before);

    Matrix<S> sources(bss_stream_components(stream), 100);
    const bss_buffer out = buffer_of(sources);
    Index refused = 0;
    allocations = locks = 0;
    for (Index first = 0; first < x.cols(); first += 100) {
        const bss_view block{x.data() + first, type, x.rows(), 100, x.cols(), 1};
        bss_stream_freeze(stream.context, stream, first == 6000);
        refused += bss_stream_push(stream.context, stream, &block, &out) != BSS_OK;
    }
    refused += bss_stream_push(stream.context, stream, nullptr, &out) != BSS_OK;
    assert_int_equal(allocations, 0);
    assert_int_equal(locks, 0);
    assert_int_equal(refused, 2);
    assert_int_equal(bss_model_rank(stream.model()), sources.rows());
}

void a_push_neither_allocates_nor_locks(void **) {
    Random random(1);
    for (const char *pipeline :
         {"aijo", "ajo", "easi", "aijo(whitener=gradient)", "whiten(components=4) | aijo"}) {
        pushes_quietly(pipeline, random.sources({Law::laplace}, 7, 8000));
    }
    pushes_quietly("whiten(components=2) | easi", random.gaussian<Complex>(3, 8000));
}

} // namespace

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(a_push_neither_allocates_nor_locks)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
