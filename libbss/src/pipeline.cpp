#include "src/pipeline.hpp"

#include "src/host.hpp"
#include "src/state.hpp"

namespace bss {
namespace {

// Far more than any pipeline needs; it stops stages that call for each other for ever.
constexpr Index max_turns = 1024;

// The stage that supplies the most basic of the missing facts.
const char *supplier(Index missing, Index facts) {
    const bool separated = (facts & BSS_SEPARATED) != 0;
    if ((missing & BSS_SEPARATED) != 0) {
        return "jade";
    }
    if ((missing & (BSS_FULL_RANK | BSS_WHITE)) != 0) {
        // ZCA moves the outputs least, so they stay as separated as they were.
        return separated ? "whiten(method=zca)" : "whiten";
    }
    return "cumulants";
}

} // namespace

std::vector<Step> checked_steps(const char *descriptor, const char *fallback) {
    std::vector<Step> steps = parse_descriptor(descriptor, fallback);
    for (const Step &step : steps) {
        check_step(step);
    }
    return steps;
}

void require_suitable(const Step &step, bool is_complex, Index ranks) {
    if (is_complex && (step.table().traits & BSS_TRAIT_COMPLEX) == 0) {
        std::vector<std::string_view> names;
        for (const StageEntry *stage : all_stages()) {
            if ((stage->table.traits & BSS_TRAIT_COMPLEX) != 0) {
                names.emplace_back(stage->table.name);
            }
        }
        throw Error(BSS_ERROR_PIPELINE, step.name(),
                    " takes real samples only; for complex ones use ", alternatives(names));
    }
    if (ranks > 1 && (step.table().traits & BSS_TRAIT_IN_ORDER) != 0) {
        throw Error(BSS_ERROR_PIPELINE, step.name(),
                    " must see the samples in order, so it cannot run across ranks");
    }
}

void run_pipeline(std::vector<Step> steps, State &state) {
    const auto put_first = [&](const char *descriptor) {
        std::vector<Step> added = checked_steps(descriptor);
        steps.insert(steps.begin(), std::move_iterator(added.begin()),
                     std::move_iterator(added.end()));
    };
    for (Index turn = 0; !steps.empty(); ++turn) {
        if (turn == max_turns) {
            throw Error(BSS_ERROR_PLUGIN, "the stages never come to an end, at ",
                        steps.front().name());
        }
        require_suitable(steps.front(), state.is_complex(), state.collective.ranks());
        const Index missing = steps.front().table().needs & ~state.view().facts;
        if (missing != 0 && state.has_samples()) {
            put_first(supplier(missing, state.view().facts));
            continue;
        }
        const Step step = std::move(steps.front());
        steps.erase(steps.begin());
        state.begin_stage(step.name(), std::ssize(steps));
        state.context.show_progress(step.name(), 0);
        if (const std::string expansion = run_step(step, state); !expansion.empty()) {
            put_first(expansion.c_str());
        }
    }
}

bss_status convergence_status(bss_context &context, const Report &report) {
    for (const StageReport &stage : report.stages) {
        if (!stage.converged) {
            return context.report(BSS_NOT_CONVERGED,
                                  text(stage.name, " did not converge in ", stage.iterations,
                                       stage.iterations == 1 ? " iteration" : " iterations")
                                      .c_str());
        }
    }
    return BSS_OK;
}

} // namespace bss
