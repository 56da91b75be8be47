// A fit from end to end: agree on the job, survey the samples, run the pipeline, make the model.
#include "src/assess.hpp"
#include "src/pipeline.hpp"

using namespace bss;

namespace {

struct Request {
    const char *pipeline;
    const bss_view *steps = nullptr;
    const bss_model *start = nullptr;
};

struct Problem {
    Index channels = -1;
    Index type = 0;
    Index samples = 0; // -1 if not yet known
    Index memory = std::numeric_limits<Index>::max();
};

double fingerprint(const std::vector<Step> &steps, bool has_start) {
    std::string joined = has_start ? "start" : "";
    for (const Step &step : steps) {
        joined += "|" + step.text;
    }
    return static_cast<std::uint32_t>(std::hash<std::string>()(joined));
}

// What all ranks bring together. Each sees the same table, and so finds the same fault in it.
Problem agree_on_problem(bss_context &context, const Source &source, double pipeline) {
    enum { channels, type, samples, memory, descriptor };
    const auto real = [](Index value) {
        return static_cast<double>(std::min<Index>(value, 1LL << 53));
    };
    const Matrix<> all = context.collective.gather({real(source.channels()), real(source.type()),
                                                    real(source.samples()),
                                                    real(context.memory_budget()), pipeline});
    Problem problem;
    for (Index rank = 0; rank < all.rows(); ++rank) {
        const auto its = [&](Index field) { return static_cast<Index>(all(rank, field)); };
        if (all(rank, descriptor) != all(0, descriptor)) {
            throw Error(BSS_ERROR_PIPELINE, "rank ", rank,
                        " has another descriptor or start than rank 0");
        }
        if (problem.channels < 0) {
            problem.channels = its(channels);
            problem.type = its(type);
        } else if (its(channels) >= 0 && its(channels) != problem.channels) {
            throw Error(BSS_ERROR_ARGUMENT, "rank ", rank, " has ", its(channels),
                        " channels, but the ranks before it have ", problem.channels);
        } else if (its(channels) >= 0 && its(type) != problem.type) {
            throw Error(BSS_ERROR_ARGUMENT, "rank ", rank,
                        " has another element type than the ranks before it");
        }
        problem.samples =
            std::min(problem.samples, its(samples)) < 0 ? -1 : problem.samples + its(samples);
        problem.memory = std::min(problem.memory, its(memory));
    }
    return problem;
}

bss_model fit_model(bss_context &context, Source &source, std::vector<Step> steps,
                    const Request &request) {
    const bss_model *start = request.start;
    const Problem problem = agree_on_problem(context, source, fingerprint(steps, start != nullptr));
    const bool is_complex = is_complex_type(problem.type);
    require_enough_samples(problem.channels, problem.samples);
    for (const Step &step : steps) {
        require_suitable(step, is_complex, context.collective.ranks());
    }
    if (start != nullptr &&
        (start->channels() != problem.channels || start->is_complex != is_complex)) {
        throw Error(BSS_ERROR_ARGUMENT, "start is a model for ", start->channels(),
                    start->is_complex ? " complex" : " real", " channels, but the samples have ",
                    problem.channels, is_complex ? " complex" : " real", " ones");
    }

    State state(context, context.collective, problem.channels, is_complex, problem.memory);
    state.observe(source, problem.type,
                  request.steps != nullptr
                      ? read_magnitudes(request.steps, "steps", problem.channels)
                      : Vector());
    if (start != nullptr) {
        state.start_from(*start);
    }
    run_pipeline(std::move(steps), state);
    assess(state);

    bss_model model = model_of(is_complex, state.engine().preparation.mean, state.unmixing(),
                               state.surveyed().covariance);
    state.report.explained_variance = std::move(model.report.explained_variance);
    state.report.correlation = std::move(model.report.correlation);
    model.report = std::move(state.report);
    arrange(model);
    context.collective.share(model.unmixing.reals());
    context.collective.share(model.mixing.reals());
    note_inseparable(model.report);
    return model;
}

// open() makes the source, and checks its arguments where the other ranks will hear of a fault.
template <class Open>
bss_status fit(bss_context *context, const Request &request, bss_model **model, Open open) {
    if (model != nullptr) {
        *model = nullptr;
    }
    return guarded(context, [&] {
        std::unique_ptr<bss_model> result;
        bss_status status = BSS_OK;
        context->collective.together([&] {
            required(model, "model");
            context->shown_stage = nullptr;
            std::vector<Step> steps = checked_steps(request.pipeline);
            result = std::make_unique<bss_model>(
                fit_model(*context, *open(), std::move(steps), request));
            status = convergence_status(*context, result->report);
        });
        *model = result.release();
        return status;
    });
}

} // namespace

bss_status bss_fit(bss_context *context, const char *pipeline, const bss_view *x,
                   bss_model **model) {
    return bss_fit_segments(context, pipeline, x, nullptr, 1, nullptr, nullptr, model);
}

bss_status bss_fit_weighted(bss_context *context, const char *pipeline, const bss_view *x,
                            const bss_view *weights, bss_model **model) {
    return fit(context, {pipeline}, model,
               [&] { return memory_source(x, &checked_view(weights, "weights"), 1); });
}

bss_status bss_fit_segments(bss_context *context, const char *pipeline, const bss_view *segments,
                            const bss_view *weights, int64_t count, const bss_view *steps,
                            const bss_model *start, bss_model **model) {
    return fit(context, {pipeline, steps, start}, model,
               [&] { return memory_source(segments, weights, count); });
}

bss_status bss_fit_source(bss_context *context, const char *pipeline, bss_read_fn read,
                          bss_rewind_fn rewind, void *user, const bss_view *steps,
                          const bss_model *start, bss_model **model) {
    return fit(context, {pipeline, steps, start}, model,
               [&] { return callback_source(read, rewind, user); });
}

bss_status bss_check_pipeline(bss_context *context, const char *pipeline) {
    return guarded(context, [&] { checked_steps(pipeline); });
}
