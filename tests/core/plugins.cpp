// Finding modules, and surviving those in core/modules. The tests build on each other, since
// modules stay loaded.
#include <bss/plugin.h>
#include <unistd.h>

#include "support/support.hpp"

using namespace bss;
using namespace bss::test;

namespace {

Outcome run(const char *pipeline) {
    return try_fit(pipeline, view_of(mixture({Law::uniform}, 2, 500, 1).x));
}

void the_path_takes_absolute_folders_only(void **) {
    const char *folder = std::getenv("BSS_TEST_MODULES");
    assert_true(folder != nullptr && chdir(folder) == 0);
    setenv("BSS_PLUGIN_PATH", ":.:../modules", 1);
    assert_mentions(run("refuse").message, "unknown stage");
    setenv("BSS_PLUGIN_PATH", text("/no/such/folder:", folder).c_str(), 1);
    assert_string_equal(run("refuse").message.c_str(), "refuse: not today");
    unsetenv("BSS_PLUGIN_PATH");
}

void an_added_folder_comes_before_the_built_in_one(void **) {
    const Context context;
    assert_int_equal(run("blocks").status, BSS_OK);
    assert_int_equal(bss_add_plugin_directory(context, "/no/such/folder"), BSS_ERROR_IO);
    context.require(bss_add_plugin_directory(context, "."));
    assert_mentions(run("blocks").message, "found ahead");
}

void broken_modules_are_skipped_and_explained(void **) {
    assert_int_equal(run("jade").status, BSS_OK);
    const std::string message = run("missing").message;
    assert_mentions(message, "too_new.so (it is too new");
    assert_mentions(message, "undefined symbol: bss_plugin_v1");
    assert_mentions(message, "not_a_library.so");
}

void faults_of_a_stage_are_errors(void **) {
    assert_int_equal(run("give_nan").status, BSS_ERROR_NUMERICAL);
    assert_mentions(run("whiten | give_nan | jade").message, "give_nan: the result has NaN");
    assert_int_equal(run("whiten | give_singular").status, BSS_ERROR_NUMERICAL);
    assert_mentions(run("mute").message, "mute: it failed with status -5");
    assert_mentions(run("recurse").message, "never come to an end");
}

void a_registered_plugin_comes_first_and_may_be_older(void **) {
    const Context context;
    static bss_stage stage{};
    stage.size = offsetof(bss_stage, open);
    stage.name = "blocks";
    stage.help = "Gives up";
    static const bss_stage *const stages[] = {&stage};
    static const bss_plugin plugin{sizeof plugin, BSS_PLUGIN_VERSION, stages, 1};
    assert_int_equal(bss_register_plugin(context, &plugin), BSS_ERROR_PLUGIN);
    stage.run = [](const bss_host *, bss_job *, const void *) -> bss_status {
        return BSS_NOT_CONVERGED;
    };
    context.require(bss_register_plugin(context, &plugin));
    assert_int_equal(run("blocks").status, BSS_NOT_CONVERGED);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_path_takes_absolute_folders_only),
        cmocka_unit_test(an_added_folder_comes_before_the_built_in_one),
        cmocka_unit_test(broken_modules_are_skipped_and_explained),
        cmocka_unit_test(faults_of_a_stage_are_errors),
        cmocka_unit_test(a_registered_plugin_comes_first_and_may_be_older),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
