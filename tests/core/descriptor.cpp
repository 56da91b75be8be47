#include <clocale>
#include <nlohmann/json.hpp>

#include "support/support.hpp"

using namespace bss;
using namespace bss::test;

namespace {

const Matrix<> &samples() {
    static const Matrix<> x = mixture({Law::uniform, Law::laplace}, 3, 2000, 1).x;
    return x;
}

void resolves(const char *given, const char *resolved) {
    assert_string_equal(bss_model_pipeline(fit(given, samples())), resolved);
}

void prerequisites_are_filled_in(void **) {
    resolves("jade|oforia", "whiten | cumulants | jade | oforia");
    resolves("oforia", "whiten | cumulants | jade | oforia");
    resolves("lagged(lags=[1,2,3, 7, 9:10]) | cumulants | jade()",
             "whiten | lagged(lags=[1:3, 7, 9:10]) | cumulants | jade");
    resolves("oforia | jade",
             "whiten | cumulants | jade | oforia | whiten(method=zca) | cumulants | jade");
    resolves(" whiten ( components = +2e0 )\n|\tjade(tol=0.50e-3,solver=lbfgs) ",
             "whiten(components=2) | cumulants | jade(tol=5e-04, solver=lbfgs)");
}

void nothing_means_auto(void **) {
    const Context context;
    const bss_view x = view_of(samples());
    const Model expected = fit("auto", x);
    for (const char *blank : {static_cast<const char *>(nullptr), "", " \n"}) {
        const Outcome outcome =
            attempt(context, [&](bss_model **model) { return bss_fit(context, blank, &x, model); });
        assert_true(identical(outcome.model.unmixing(), expected.unmixing()));
    }
}

void mistakes_are_located(void **) {
    const Context context;
    const std::pair<std::string, const char *> cases[] = {
        {"whiten | jaed", "position 10: unknown stage 'jaed'; did you mean 'jade'?"},
        {"JADE", "did you mean 'jade'?"},
        {"jade(tolerance=1)", "position 6: jade has no option 'tolerance'"},
        {"jade(tool=1)", "did you mean 'tol'?"},
        {"jade(solver=jacoby)", "did you mean 'jacobi'?"},
        {"jade(solver=1)", "position 13: 'solver' takes auto, jacobi or lbfgs"},
        {"jade(tol=0,5)", "position 10"},
        {"jade(tol=nan)", "'tol' takes a number"},
        {"jade(tol=-inf)", "'tol' takes a number"},
        {"jade(tol=1e999)", "'tol' takes a number"},
        {"jade(max_iter=2.5)", "a whole number from 1 to"},
        {"jade(1e-8)", "name=value"},
        {"jade(tol=1e-3, tol=1e-4)", "given twice"},
        {"jade(tol=1e-3", "position 14: expected ',' or ')'"},
        {"jade |", "position 7: expected the name of a stage"},
        {"jade oforia", "position 6: expected '|'"},
        {"lagged(lags=5:2)", "must rise"},
        {"whiten(components=2, variance=0.5)", "whiten: give components or variance"},
        {std::string(200'000, ' '), "at most 131072 characters"},
    };
    for (const auto &[descriptor, words] : cases) {
        assert_int_equal(bss_check_pipeline(context, descriptor.c_str()), BSS_ERROR_PIPELINE);
        assert_mentions(context.error(), words);
    }
}

void a_real_stage_names_the_complex_ones(void **) {
    const Outcome outcome = try_fit("jade | oforia", view_of(complex_mixture(2, 100, 1).x));
    assert_int_equal(outcome.status, BSS_ERROR_PIPELINE);
    assert_mentions(outcome.message, "oforia takes real samples only");
    assert_mentions(outcome.message, "jade, lagged");
}

void numbers_ignore_the_locale(void **) {
    // The test's Meson file compiles this locale, and points LOCPATH at it.
    assert_non_null(std::setlocale(LC_NUMERIC, "de_DE.UTF-8"));
    assert_string_equal(std::localeconv()->decimal_point, ",");
    const Context context;
    const Model model = fit("jade(tol=0.0125)", samples());
    assert_mentions(bss_model_pipeline(model), "tol=0.0125");
    const char *json = nullptr;
    context.require(bss_model_to_json(context, model, &json));
    const Outcome read = attempt(context, [&](bss_model **out) {
        return bss_model_from_json(context, json, std::strlen(json), out);
    });
    assert_true(identical(read.model.unmixing(), model.unmixing()));
    std::setlocale(LC_NUMERIC, "C");
}

// Every way to give each option that has words one of them.
std::vector<std::string> combinations(const nlohmann::json &options) {
    std::vector<std::string> lists{""};
    for (const auto &option : options) {
        std::vector<std::string> longer;
        for (const auto &word : option["words"]) {
            for (const std::string &list : lists) {
                longer.push_back(text(list, list.empty() ? "" : ", ",
                                      option["name"].get<std::string>(), "=",
                                      word.get<std::string>()));
            }
        }
        lists = longer.empty() ? lists : longer;
    }
    return lists;
}

void named_options_work_or_are_refused_and_round_trip(void **) {
    const Context context;
    Index count = 0;
    context.require(bss_list_stages(context, &count));
    assert_true(count >= 19);
    for (Index i = 0; i < count; ++i) {
        const auto table = nlohmann::json::parse(bss_stage_json(context, i));
        for (const std::string &list : combinations(table["options"])) {
            const std::string descriptor = text(bss_stage_name(context, i), "(", list, ")");
            if (bss_check_pipeline(context, descriptor.c_str()) == BSS_ERROR_PIPELINE) {
                continue;
            }
            const Outcome first = try_fit(descriptor, view_of(samples()), context);
            if (first.status < 0) {
                fail_msg("%s: %s", descriptor.c_str(), first.message.c_str());
            }
            const Outcome again =
                try_fit(bss_model_pipeline(first.model), view_of(samples()), context);
            assert_string_equal(bss_model_pipeline(again.model), bss_model_pipeline(first.model));
            assert_true(identical(again.model.unmixing(), first.model.unmixing()));
            assert_true(all_finite(first.model.unmixing().reals()));
        }
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(prerequisites_are_filled_in),
        cmocka_unit_test(nothing_means_auto),
        cmocka_unit_test(mistakes_are_located),
        cmocka_unit_test(a_real_stage_names_the_complex_ones),
        cmocka_unit_test(numbers_ignore_the_locale),
        cmocka_unit_test(named_options_work_or_are_refused_and_round_trip),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
