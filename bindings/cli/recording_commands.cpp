// bss separate and bss apply.
#include "channels.hpp"
#include "fit.hpp"
#include "outputs.hpp"
#include "report.hpp"

namespace bss::cli {

void separate(const Options &options, const Ranks &ranks) {
    const Context context(options.file.threads);
    std::unique_ptr<Dataset> data;
    std::unique_ptr<Outputs> outputs; // the first rank writes them
    ranks.together([&] {
        context.check(bss_check_pipeline(context, options.pipeline.c_str()));
        require_distinct(options.inputs, {options.output, options.plot, options.model});
        data = std::make_unique<Dataset>(options);
        if (ranks.rank() == 0) {
            outputs = std::make_unique<Outputs>(*data, options, options.model);
        }
    });
    Notes notes;
    const Model model = fit(context, *data, options, ranks, notes);
    if (outputs) {
        outputs->write(context, model, {}, notes);
        report(context, *data, model, true, notes, options.json);
    }
}

void apply(const Options &options) {
    std::vector<std::string> read = options.inputs;
    read.push_back(options.model);
    require_distinct(read, {options.output, options.plot});
    if (options.output.empty() && options.plot.empty()) {
        bad_use("apply needs --output or --plot");
    }
    const Context context(options.file.threads);
    const Model model = context.load(options.model);
    std::vector<Index> removed;
    if (!options.remove.empty()) {
        removed = parse_components(options.remove, bss_model_components(model.get()));
    }
    std::vector<std::string> names(bss_model_channels(model.get()));
    for (Index k = 0; k < std::ssize(names); ++k) {
        const char *name = bss_model_channel_name(model.get(), k);
        names[k] = name != nullptr ? name : "";
    }
    const Dataset data(options, names);
    if (data.complex() != (bss_model_type(model.get()) == BSS_C128)) {
        bad_data("the model is for ", data.complex() ? "real" : "complex", " samples, unlike ",
                 data.first().reader->path);
    }
    Notes notes;
    Outputs(data, options, "").write(context, model, removed, notes);
    report(context, data, model, false, notes, options.json);
}

} // namespace bss::cli
