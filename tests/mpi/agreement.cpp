// Ranks find what one process finds for the same segments.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

#include "ranks.hpp"

using namespace bss::test;

namespace {

struct Stage {
    std::string pipeline; // the shortest one that separates with it
    bool takes_complex, in_order;
};

std::vector<Stage> listed_stages() {
    const Context context = lone_context();
    int64_t count = 0;
    assert_int_equal(bss_list_stages(context, &count), BSS_OK);
    std::vector<Stage> stages;
    for (int64_t i = 0; i < count; i++) {
        const auto table = nlohmann::json::parse(bss_stage_json(context, i));
        const auto has = [&](const char *list, const char *word) {
            return std::count(table[list].begin(), table[list].end(), word) > 0;
        };
        const bool separates = has("provides", "separated") || has("traits", "shorthand");
        stages.push_back({table["name"].get<std::string>() + (separates ? "" : " | jade"),
                          has("traits", "complex"), has("traits", "in_order")});
    }
    assert_true(count >= 4);
    return stages;
}

// Methods that iterate over the samples may stop a step apart. Every other one is held to 1e-6.
double tolerance(const Model &model) {
    const std::string resolved = model != nullptr ? bss_model_pipeline(model) : "";
    for (const char *iterative : {"fastica", "picard", "score"}) {
        if (resolved.find(iterative) != std::string::npos) {
            return 1e-4;
        }
    }
    return 1e-6;
}

void expect_agreement(const Outcome &together, const Outcome &alone) {
    expect_close(together, alone, tolerance(alone.model));
    const Context context;
    const char *json = nullptr;
    context.require(bss_model_to_json(context, together.model, &json));
    expect_same_everywhere(json, "model");
}

void compare_every_batch_stage(int64_t type) {
    const Signals x(type);
    const auto shares = uneven_shares(x);
    for (const Stage &stage : listed_stages()) {
        if (!stage.in_order && (type == BSS_F64 || stage.takes_complex)) {
            expect_agreement(try_fit(stage.pipeline, shares[rank()], attached_context()),
                             try_segments(lone_context(), stage.pipeline, shares));
        }
    }
}

void every_batch_stage_agrees(void **) { compare_every_batch_stage(BSS_F64); }

void every_complex_stage_agrees(void **) { compare_every_batch_stage(BSS_C128); }

void stages_that_need_order_run_on_one_rank_only(void **) {
    const Signals x;
    for (const Stage &stage : listed_stages()) {
        if (stage.in_order) {
            const Outcome outcome =
                try_fit(stage.pipeline, uneven_shares(x)[rank()], attached_context());
            const bool refused = outcome.status == BSS_ERROR_PIPELINE &&
                                 outcome.message.find("in order") != std::string::npos;
            expect(size() == 1 ? outcome.status >= 0 : refused,
                   "a refusal across ranks only, for " + stage.pipeline + ": " + outcome.message);
        }
    }
}

void any_rank_may_be_empty(void **) {
    if (size() == 1) {
        return;
    }
    const Signals x;
    for (const int empty : {0, size() - 1}) {
        auto shares = uneven_shares(x, size() - 1);
        const auto alone = shares;
        shares.insert(shares.begin() + empty, bss_interleaved(nullptr, x.type, channels, 0));
        for (const char *pipeline : {"jade | oforia", "sobi", "auto"}) {
            expect_agreement(try_fit(pipeline, shares[rank()], attached_context()),
                             try_segments(lone_context(), pipeline, alone));
        }
        // A source that is empty from the start does not even know its channels.
        const Context context = attached_context();
        const auto nothing = [&](bss_model **model) {
            const auto read = [](void *, bss_block *) -> int32_t { return 0; };
            const auto rewind = [](void *) -> int32_t { return 0; };
            return bss_fit_source(context, "jade", read, rewind, nullptr, nullptr, nullptr, model);
        };
        expect_agreement(rank() == empty ? attempt(context, nothing)
                                         : try_fit("jade", shares[rank()], context),
                         try_segments(lone_context(), "jade", alone));
    }
}

// The last rank alone has weights, and a stretch of NaN under weight 0.
void weights_count_across_ranks(void **) {
    Signals x;
    const auto shares = uneven_shares(x);
    std::vector<double> values(shares.back().cols, 3.0);
    std::fill_n(values.end() - 900, 100, 0.0);
    std::fill_n(x.values.end() - 900 * channels, 100 * channels,
                std::numeric_limits<double>::quiet_NaN());
    std::vector<bss_view> weights(size());
    weights.back() = bss_planar(values.data(), BSS_F64, 1, std::ssize(values));
    for (const char *pipeline : {"jade | oforia", "sobi"}) {
        expect_agreement(
            try_segments(attached_context(), pipeline, {&shares[rank()], 1}, &weights[rank()]),
            try_segments(lone_context(), pipeline, shares, weights.data()));
    }
}

// The last rank has no room for a working copy, so all must choose as if they had none.
void the_smallest_budget_decides(void **) {
    const Signals x;
    const auto shares = uneven_shares(x);
    for (const char *pipeline : {"jacobi", "auto"}) {
        const Context context = attached_context();
        if (rank() == size() - 1) {
            bss_context_set_threads(context, 1);
            bss_context_set_memory(context, 200'000);
        }
        const Outcome together = try_fit(pipeline, shares[rank()], context);
        expect(together.status == BSS_OK, "success, not: " + together.message);
        expect_agreement(together,
                         try_segments(lone_context(), bss_model_pipeline(together.model), shares));
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_batch_stage_agrees),
        cmocka_unit_test(every_complex_stage_agrees),
        cmocka_unit_test(stages_that_need_order_run_on_one_rank_only),
        cmocka_unit_test(any_rank_may_be_empty),
        cmocka_unit_test(weights_count_across_ranks),
        cmocka_unit_test(the_smallest_budget_decides),
    };
    return run_on_every_rank(tests);
}
