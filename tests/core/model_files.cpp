#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "support/support.hpp"

using namespace bss;
using namespace bss::test;

namespace {

std::string json_of(const Model &model) {
    const Context context;
    const char *json = nullptr;
    context.require(bss_model_to_json(context, model, &json));
    return json;
}

Outcome parse(const std::string &json) {
    const Context context;
    return attempt(context, [&](bss_model **model) {
        return bss_model_from_json(context, json.data(), std::ssize(json), model);
    });
}

Outcome load(const std::string &path) {
    const Context context;
    return attempt(context,
                   [&](bss_model **model) { return bss_model_load(context, path.c_str(), model); });
}

Outcome with_names(const Model &model, const std::vector<const char *> &names) {
    const Context context;
    return attempt(context, [&](bss_model **named) {
        return bss_model_with_names(context, model, names.data(), std::ssize(names), named);
    });
}

template <class S> void round_trips(const Model &model) {
    const Model read = parse(json_of(model)).model;
    assert_true(identical(read.mean<S>(), model.mean<S>()));
    assert_true(identical(read.unmixing<S>(), model.unmixing<S>()));
    assert_true(identical(read.mixing<S>(), model.mixing<S>()));
    assert_true(read.kurtosis() == model.kurtosis() && read.interference() == model.interference());
    assert_true(json_of(read) == json_of(model));
}

void models_round_trip_exactly(void **) {
    for (Index seed = 0; seed < 20; ++seed) {
        const Index n = 2 + seed % 5;
        const double unit = std::pow(10, 7 * seed - 70);
        const std::string pipeline = text("whiten(components=", n - seed % 2, ") | jade");
        round_trips<double>(fit(pipeline, unit * mixture({Law::uniform}, n, 300, seed).x));
        round_trips<Complex>(fit(pipeline, unit * complex_mixture(n, 300, seed).x));
    }
}

void names_stay_text(void **) {
    const Model model = fit("jade", mixture({Law::uniform}, 3, 300, 1).x);
    assert_null(bss_model_channel_name(model, 0));
    const std::vector<const char *> names{"<b>&\"\n", "=1+1", "Fp1 µV 脳"};
    const Model read = parse(json_of(with_names(model, names).model)).model;
    for (Index i = 0; i < 3; ++i) {
        assert_string_equal(bss_model_channel_name(read, i), names[i]);
    }
    assert_mentions(with_names(model, {"a", "\xb5V", "c"}).message, "not UTF-8");
    assert_mentions(with_names(model, {"a"}).message, "1 names for 3 channels");
}

void version_1_files_open(void **) {
    const Model model = load("tests/core/models/version-1.json").model;
    assert_string_equal(bss_model_channel_name(model, 2), "Cz");
    assert_string_equal(bss_model_pipeline(model), "whiten(components=2) | cumulants | jade");
    assert_int_equal(bss_model_rank(model), 3);
    assert_int_equal(bss_model_samples(model), 1000);
    assert_string_equal(bss_model_stage_name(model, 2), "jade");
    assert_true(model.mean()(1, 0) == 5.004169048427644 &&
                model.unmixing()(1, 2) == 0.5168243611922145 &&
                model.mixing()(2, 0) == -0.4060548714313059);
    assert_true(model.kurtosis()[1] == 1.8394179775144561);
    assert_true(load("tests/core/models/version-1-complex.json").model.unmixing<Complex>()(0, 1) ==
                Complex(0.01573417173612931, 0.17274138030591196));
}

void damage_is_refused(void **) {
    const std::string good = json_of(load("tests/core/models/version-1.json").model);
    const auto refused = [&](const std::string &from, const std::string &to, const char *words) {
        const Outcome outcome = parse(std::string(good).replace(good.find(from), from.size(), to));
        assert_int_equal(outcome.status, BSS_ERROR_FORMAT);
        assert_mentions(outcome.message, words);
    };
    refused("\"version\": 1", "\"version\": 2", "upgrade libbss");
    refused("libbss model", "other", "format");
    refused("\"channels\": 3", "\"channels\": 4", "length 4");
    refused("\"channels\": 3", "\"channels\": 1e18", "'channels'");
    refused("\"mixing\"", "\"mixer\"", "'mixing' not found");
    refused("0.5168243611922145", "0.5", "altered");
    refused("0.5168243611922145", "null", "must be number");
    refused("0.5168243611922145", "1e999", "overflow");
    for (std::size_t length = 0; length + 1 < good.size(); ++length) {
        assert_int_equal(parse(good.substr(0, length)).status, BSS_ERROR_FORMAT);
    }
    assert_int_equal(parse(std::string(1'000'000, '[')).status, BSS_ERROR_FORMAT);
    assert_int_equal(parse("\xEF\xBB\xBF" + good).status, BSS_OK);
    assert_int_equal(load("tests/core/models/none.json").status, BSS_ERROR_IO);
    assert_int_equal(load("tests/core/models").status, BSS_ERROR_IO);
}

void a_failed_save_leaves_the_older_file(void **) {
    std::string folder = std::filesystem::temp_directory_path() / "bss-XXXXXX";
    const std::string path = std::string(mkdtemp(folder.data())) + "/model.json";
    const Context context;
    const Model small = fit("jade", mixture({Law::uniform}, 2, 300, 1).x);
    const Model large = fit("jade", mixture({Law::uniform}, 12, 3000, 1).x);
    context.require(bss_model_save(context, small, path.c_str()));

    // A limit on the size of files acts as a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tight{2000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    const bss_status status = bss_model_save(context, large, path.c_str());
    setrlimit(RLIMIT_FSIZE, &before);

    assert_int_equal(status, BSS_ERROR_IO);
    assert_true(json_of(load(path).model) == json_of(small));
    context.require(bss_model_save(context, large, path.c_str()));
    assert_true(json_of(load(path).model) == json_of(large));
    assert_int_equal(std::filesystem::remove_all(folder), 2);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(models_round_trip_exactly),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(version_1_files_open),
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(a_failed_save_leaves_the_older_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
