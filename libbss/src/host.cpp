#include "src/host.hpp"

#include "src/parts.hpp"
#include "src/state.hpp"

#include <cstring>

using namespace bss;

struct bss_job {
    const Step &step;
    State *state;         // null while options are checked or a stream is opened
    const Budget *budget; // null while options are checked
    std::vector<bss_value> values;
    StageReport report;
    std::string expansion;
    Index preserved;
    std::exception_ptr failure; // the first one
};

namespace {

constexpr Index max_history = 1 << 16;
constexpr Index max_update = 1 << 24;

void demand(bool holds, const char *rule) {
    if (!holds) {
        throw Error(BSS_ERROR_PLUGIN, "it broke a rule of the plugin interface: ", rule);
    }
}

template <class Body> bss_status attempt(bss_job *job, Body body) noexcept {
    try {
        body();
        return BSS_OK;
    } catch (...) {
        job->failure = job->failure ? job->failure : std::current_exception();
        return current_failure().status;
    }
}

template <class Body> bss_status serve(bss_job *job, Body body) noexcept {
    return attempt(job, [&] {
        // A stage that carries on after an error must not take the other ranks with it.
        if (job->failure) {
            std::rethrow_exception(job->failure);
        }
        demand(job->state != nullptr, "only a run may use the state");
        body(*job->state);
    });
}

const bss_state *get_state(bss_job *job) { return job->state ? &job->state->view() : nullptr; }

const bss_value *get_option(bss_job *job, const char *name) {
    for (std::size_t i = 0; name != nullptr && i < job->values.size(); ++i) {
        if (std::strcmp(job->step.stage->options[i].name, name) == 0) {
            return &job->values[i];
        }
    }
    return nullptr;
}

bss_status run_pass(bss_job *job, const bss_pass *given, double *sums, double *weight) {
    return serve(job, [&](State &state) {
        demand(given != nullptr && given->size >= Index{offsetof(bss_pass, type)},
               "a pass needs its size");
        bss_pass pass{};
        std::memcpy(&pass, given, std::min<std::size_t>(given->size, sizeof pass));
        demand(pass.kernel != nullptr && (sums != nullptr || pass.sums == 0),
               "a pass needs a kernel and sums");
        demand(std::min({pass.sums, pass.scratch_rows, pass.history, pass.subsample}) >= 0 &&
                   pass.cost >= 0,
               "a pass has a negative size");
        demand(pass.type == 0 || pass.type == BSS_F64 || pass.type == BSS_F32,
               "tiles are doubles or floats");
        demand(pass.matrix == nullptr || pass.matrix_rows > 0, "a pass's matrix needs rows");
        demand(pass.history <= max_history, "the history is too long");
        demand((pass.flags & BSS_PASS_IN_PLACE) == 0 ||
                   (pass.matrix == nullptr && pass.history == 0 && pass.subsample <= 1),
               "a pass in place has no matrix, history or subsample");
        demand((pass.flags & BSS_PASS_IN_ORDER) == 0 ||
                   (job->step.table().traits & BSS_TRAIT_IN_ORDER) != 0,
               "a pass in order needs that trait");
        state.budget.require(static_cast<double>(pass.sums) * sizeof(double) +
                             static_cast<double>(pass.scratch_rows) * strip);
        const double seen = state.pass(pass, sums);
        if (weight != nullptr) {
            *weight = seen;
        }
    });
}

bss_status apply(bss_job *job, const double *matrix, int64_t rows) {
    return serve(job, [&](State &state) {
        const Index n = state.view().components;
        demand(matrix != nullptr && rows >= 1 && rows <= n, "a matrix has from 1 to n rows");
        state.apply(matrix_from_entries(matrix, rows, n, state.is_complex()));
    });
}

bss_status add_matrices(bss_job *job, int64_t kind, int64_t count, const double *values,
                        double **matrices) {
    return serve(job, [&](State &state) {
        demand(count >= 1 && matrices != nullptr, "add at least one matrix");
        *matrices = state.add_matrices(kind, count, values);
    });
}

bss_status filter(bss_job *job, const double *taps, int64_t count) {
    return serve(job, [&](State &state) {
        demand(taps != nullptr && count >= 1 && count <= max_history,
               "a filter has too few or too many taps");
        const Vector values(taps, taps + count);
        if (!all_finite(values)) {
            throw Error(BSS_ERROR_NUMERICAL, "the filter has NaN or infinite taps");
        }
        state.filter(values);
    });
}

void preserve(bss_job *job, int64_t facts) { job->preserved |= facts; }

bss_status expand(bss_job *job, const char *descriptor) {
    return serve(job, [&](State &) {
        demand(descriptor != nullptr && (job->step.table().traits & BSS_TRAIT_SHORTHAND) != 0,
               "only a shorthand expands");
        job->expansion = descriptor;
    });
}

bss_status parallel(bss_job *job, int64_t count, bss_task_fn task, void *user) {
    return serve(job, [&](State &state) {
        demand(task != nullptr && count <= INT32_MAX, "there is no task, or there are too many");
        state.context.pool.run(count, [&](Index index, Index) { task(user, index); });
    });
}

bss_status require_memory(bss_job *job, double bytes) {
    return attempt(job, [&] {
        demand(job->budget != nullptr, "a check may only read options");
        job->budget->require(bytes);
    });
}

bss_status progress(bss_job *job, double fraction) {
    return serve(job,
                 [&](State &state) { state.context.show_progress(job->step.name(), fraction); });
}

bss_status agree(bss_job *job, int64_t *decision) {
    return serve(job, [&](State &state) {
        demand(decision != nullptr, "there is no decision");
        auto shared = static_cast<double>(*decision);
        state.collective.share({&shared, 1});
        *decision = static_cast<Index>(shared);
    });
}

void report(bss_job *job, int64_t iterations, int64_t converged, double criterion) {
    job->report.iterations = std::max<Index>(iterations, 0);
    job->report.converged = converged != 0;
    job->report.criterion = std::isfinite(criterion) ? criterion : unknown;
}

void report_rank(bss_job *job, int64_t rank) {
    serve(job,
          [&](State &state) { state.report.rank = std::clamp<Index>(rank, 0, state.report.rank); });
}

bss_status note(bss_job *job, const char *line) {
    return serve(job, [&](State &state) { state.report.add_note(&required(line, "the note")); });
}

bss_status predict(bss_job *job, const double *interference, bss_interference_fn formula) {
    return serve(job, [&](State &state) { state.predict(interference, formula); });
}

bss_status fail(bss_job *job, bss_status status, const char *message) {
    return attempt(job, [&] {
        throw Error(status < 0 ? status : BSS_ERROR_PLUGIN,
                    message != nullptr ? message : "it failed");
    });
}

constexpr bss_host host{sizeof(bss_host),
                        get_state,
                        get_option,
                        run_pass,
                        apply,
                        add_matrices,
                        filter,
                        preserve,
                        expand,
                        parallel,
                        require_memory,
                        progress,
                        agree,
                        report,
                        report_rank,
                        note,
                        predict,
                        fail};

template <class Function>
bss_job call(const Step &step, State *state, const Budget *budget, Function function) {
    bss_job job{step, state, budget, {}, {step.name()}, {}, step.table().preserves, {}};
    for (const Value &value : step.values) {
        job.values.push_back({value.word.empty() ? nullptr : value.word.c_str(),
                              value.numbers.data(), std::ssize(value.numbers)});
    }
    const bss_status status = function(&host, &job, step.table().user);
    if (job.failure) {
        std::rethrow_exception(job.failure);
    }
    if (status < 0) {
        throw Error(status, "it failed with status ", status, " and gave no reason");
    }
    job.report.converged &= status == BSS_OK;
    return job;
}

// Puts the stage's name before the message of any error.
template <class Body> auto blaming(const Step &step, Body body) {
    try {
        return body();
    } catch (const Error &error) {
        throw Error(error.status(), step.name(), ": ", error.what());
    }
}

} // namespace

void bss::check_step(const Step &step) {
    if (step.table().check != nullptr) {
        blaming(step, [&] { call(step, nullptr, nullptr, step.table().check); });
    }
}

std::string bss::run_step(const Step &step, State &state) {
    return blaming(step, [&] {
        bss_job job = call(step, &state, &state.budget, step.table().run);
        if ((step.table().traits & BSS_TRAIT_SHORTHAND) != 0) {
            demand(!job.expansion.empty(), "a shorthand must expand");
        } else {
            state.end_stage(job.preserved, step.table().provides);
            state.report.stages.push_back(std::move(job.report));
            state.report.pipeline += (state.report.pipeline.empty() ? "" : " | ") + step.text;
        }
        return job.expansion;
    });
}

bss_learner bss::open_step(const Step &step, const bss_stream_setup &setup, Index memory_budget) {
    return blaming(step, [&] {
        const Budget budget(memory_budget);
        bss_learner learner{};
        learner.size = sizeof learner;
        call(step, nullptr, &budget, [&](const bss_host *services, bss_job *job, const void *user) {
            return step.table().open(services, job, user, &setup, &learner);
        });
        const bool is_sound = learner.learn != nullptr && learner.forget != nullptr &&
                              learner.update >= 1 && learner.update <= max_update;
        if (!is_sound && learner.destroy != nullptr) {
            learner.destroy(learner.self);
        }
        demand(is_sound && learner.destroy != nullptr,
               "a learner needs its functions, and blocks of a sensible length");
        return learner;
    });
}
