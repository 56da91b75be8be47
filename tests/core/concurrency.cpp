// Threads and forks.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <thread>

#include "support/support.hpp"

using namespace bss;
using namespace bss::test;

namespace {

const Matrix<> &samples() {
    static const Matrix<> x = mixture({Law::uniform, Law::laplace}, 13, 20'011, 1).x;
    return x;
}

// cmocka's assertions may not run off the main thread, or in a child.
bool gives(bss_context *context, const char *pipeline, const Matrix<> &expected,
           const Matrix<> &signals = samples()) {
    const bss_view x = view_of(signals);
    Matrix<> unmixing(expected.rows(), expected.cols());
    const bss_buffer out = buffer_of(unmixing);
    bss_model *model = nullptr;
    const bool fitted = bss_fit(context, pipeline, &x, &model) == BSS_OK &&
                        bss_model_unmixing(context, model, &out) == BSS_OK;
    bss_model_destroy(model);
    return fitted && identical(unmixing, expected);
}

void eight_threads_fit_at_once(void **) {
    // This comes first, so that they also race to load the modules.
    const bss_view x = view_of(samples());
    std::array<bss_model *, 8> models{};
    {
        std::vector<std::jthread> threads;
        threads.reserve(models.size());
        for (bss_model *&model : models) {
            threads.emplace_back([&] {
                bss_context *context = nullptr;
                bss_context_create(&context);
                bss_fit(context, "jade | oforia | score", &x, &model);
                bss_context_destroy(context);
            });
        }
    }
    const Matrix<> expected = fit("jade | oforia | score", x).unmixing();
    for (bss_model *model : models) {
        assert_true(identical(Model(model).unmixing(), expected));
    }
}

void more_threads_fit_at_once_than_openblas_has_buffers(void **) {
    const Matrix<> wide = mixture({Law::uniform}, 100, 400, 1).x;
    const Matrix<> expected = fit("whiten", wide).unmixing();
    constexpr int count = 300;
    std::latch ready(count);
    std::atomic<int> right = 0;
    {
        std::vector<std::jthread> threads(count);
        for (std::jthread &thread : threads) {
            thread = std::jthread([&] {
                bss_context *context = nullptr;
                bss_context_create(&context);
                bss_context_set_threads(context, 1);
                ready.arrive_and_wait();
                right += gives(context, "whiten", expected, wide) ? 1 : 0;
                bss_context_destroy(context);
            });
        }
    }
    assert_int_equal(right, count);
}

void results_do_not_depend_on_the_threads(void **) {
    const Context context;
    for (const char *pipeline : {"jade(solver=lbfgs) | oforia", "auto"}) {
        const Matrix<> expected = fit(pipeline, samples(), Context(1)).unmixing();
        for (const Index threads : {2, 5, 3, 1, 0}) {
            context.require(bss_context_set_threads(context, threads));
            assert_true(gives(context, pipeline, expected));
        }
    }
}

void a_context_works_in_a_forked_child(void **) {
#ifdef __SANITIZE_THREAD__
    print_message("ThreadSanitizer cannot start threads in the child of a threaded process\n");
    skip();
#endif
    const Context context(3);
    const Matrix<> expected = fit("jade", samples(), context).unmixing();
    for (int round = 0; round < 20; ++round) {
        assert_true(gives(context, "jade", expected));
        const pid_t child = fork();
        if (child == 0) {
            alarm(120);
            const bool same = round % 4 == 0 || gives(context, "jade", expected);
            bss_context_destroy(context);
            _exit(same ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        assert_int_equal(status, 0);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(eight_threads_fit_at_once),
        cmocka_unit_test(more_threads_fit_at_once_than_openblas_has_buffers),
        cmocka_unit_test(results_do_not_depend_on_the_threads),
        cmocka_unit_test(a_context_works_in_a_forked_child),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
