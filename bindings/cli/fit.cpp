#include "fit.hpp"

#include "formats/strings.hpp"
#include "progress.hpp"
#include "source.hpp"

namespace bss::cli {
namespace {

double cutoff_fraction(double hertz, double rate) {
    if (rate <= 0) {
        bad_use("--highpass needs a sampling rate, and the input states none; pass --rate HZ");
    }
    if (hertz >= rate / 2) {
        bad_use("--highpass must be below half the sampling rate, ", rate / 2, " Hz");
    }
    return hertz / rate;
}

// --memory is for the whole process, and the code and the blocks being read need a part of it.
Index library_budget(Index memory) {
    constexpr Index own_needs = Index{64} << 20;
    return std::max(memory - own_needs, (memory + 1) / 2);
}

Model with_names(const Context &context, Model model, std::vector<std::string> names) {
    if (std::ranges::all_of(names, &std::string::empty)) {
        return model;
    }
    std::vector<const char *> pointers;
    for (std::string &name : names) {
        name = valid_utf8(name);
        pointers.push_back(name.c_str());
    }
    return context.make(bss_model_with_names, model.get(), pointers.data(), std::ssize(pointers));
}

} // namespace

Model fit(const Context &context, const Dataset &data, const Options &options, const Ranks &ranks,
          Notes &notes) {
    Source source(data, ranks);
    double cutoff = 0;
    ranks.together([&] {
        if (data.rows() <= data.channels() && data.rows() > 1) {
            bad_data("the input has ", data.channels(), " channels of only ", data.rows(),
                     " samples; each row must be a sample, so transpose it (--transpose for .npy)");
        }
        cutoff = options.highpass > 0 ? cutoff_fraction(options.highpass, data.rate()) : 0;
        context.check(bss_context_set_memory(context, library_budget(options.memory)));
    });
    if (cutoff > 0) {
        source.filter_above(cutoff, ranks);
    }
    ranks.attach(context);

    const std::vector<double> steps = data.steps();
    const bss_view step_view = bss_planar(steps.data(), BSS_F64, 1, data.channels());
    Model model;
    bss_status status = BSS_OK;
    ranks.together([&] {
        Progress progress;
        const auto show = [](void *bar, const char *stage, double fraction) {
            static_cast<Progress *>(bar)->show(stage, fraction);
            return 0;
        };
        bss_context_set_progress(context, ranks.rank() == 0 ? +show : nullptr, &progress);
        bss_model *fitted = nullptr;
        status = bss_fit_source(context, options.pipeline.c_str(), Source::read, Source::rewind,
                                &source, &step_view, nullptr, &fitted);
        model.reset(fitted);
        source.rethrow_failure();
    });
    ranks.together([&] { context.check(status); });
    if (status == BSS_NOT_CONVERGED) {
        notes.emplace_back(bss_context_error(context));
    }
    bss_context_set_progress(context, nullptr, nullptr);
    return with_names(context, std::move(model), data.names());
}

} // namespace bss::cli
