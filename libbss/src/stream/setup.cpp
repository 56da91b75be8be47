#include "src/stream/setup.hpp"

#include "numerics/linalg.hpp"
#include "src/array.hpp"
#include "src/host.hpp"
#include "src/parts.hpp"
#include "src/pipeline.hpp"

namespace bss {
namespace {

const Value &option_of(const Step &step, std::string_view name) {
    for (std::size_t i = 0; i < step.values.size(); ++i) {
        if (step.stage->options[i].name == name) {
            return step.values[i];
        }
    }
    throw Error(BSS_ERROR_PLUGIN, step.name(), " has no option '", name, "', which a stream needs");
}

void require_streaming(const std::vector<Step> &steps) {
    const bool whitens = steps.front().name() == std::string_view("whiten");
    if (steps.back().table().open != nullptr && std::ssize(steps) == (whitens ? 2 : 1)) {
        return;
    }
    std::vector<std::string_view> names;
    for (const StageEntry *stage : all_stages()) {
        if (stage->table.open != nullptr) {
            names.emplace_back(stage->table.name);
        }
    }
    throw Error(BSS_ERROR_PIPELINE, "the pipeline of a stream is one streaming stage (",
                alternatives(names),
                "), which whiten may precede; to build on other stages, fit "
                "a model with them and start the stream from it");
}

// The step between floating-point numbers, over their size; 0 for integers.
double precision_of(Index type) {
    if (is_single_type(type)) {
        return std::numeric_limits<float>::epsilon();
    }
    return is_integer_type(type) ? 0 : std::numeric_limits<double>::epsilon();
}

} // namespace

StreamSetup::StreamSetup(const char *pipeline, Index type, Index channels, const bss_model *start)
    : type_(type), channels_(channels), components_(start ? start->components() : channels),
      start_(start) {
    if (element_size(type) == 0) {
        throw Error(BSS_ERROR_ARGUMENT, "the element type is unknown");
    }
    if (channels < 1 || channels > max_channels) {
        throw Error(BSS_ERROR_ARGUMENT, "a stream has from 1 to ", max_channels, " channels, not ",
                    channels);
    }
    const bool is_complex = is_complex_type(type);
    if (start != nullptr && start->is_complex != is_complex) {
        throw Error(BSS_ERROR_ARGUMENT, "the element type must be ",
                    start->is_complex ? "complex" : "real", ", as the model is");
    }
    steps_ = checked_steps(pipeline, is_complex ? "easi" : "aijo");
    require_streaming(steps_);
    if (is_complex && (steps_.back().table().traits & BSS_TRAIT_COMPLEX) == 0) {
        throw Error(BSS_ERROR_PIPELINE, steps_.back().name(),
                    " takes real samples only; for a complex stream use easi");
    }
    if (steps_.size() > 1) {
        read_whitening(steps_.front());
    }
    if (is_integer_type(type)) {
        step_ = std::max(step_, 1.0);
    }
}

// A learner whitens as it goes, so the stage only says how.
void StreamSetup::read_whitening(const Step &whiten) {
    if (option_of(whiten, "variance").numbers.front() < 1) {
        throw Error(BSS_ERROR_PIPELINE,
                    "whiten: a stream's outputs are fixed, so give components and not variance");
    }
    standardize_ = option_of(whiten, "units").word != "original";
    step_ = option_of(whiten, "step").numbers.front();

    const Value &components = option_of(whiten, "components");
    const Index asked =
        components.word.empty() ? static_cast<Index>(components.numbers.front()) : components_;
    if (start_ != nullptr && asked != components_) {
        throw Error(BSS_ERROR_PIPELINE, "whiten: ", asked,
                    " components were asked for, but the model to start from has ", components_);
    }
    if (asked > channels_) {
        throw Error(BSS_ERROR_PIPELINE, "whiten: ", asked,
                    " components were asked for, but there are only ", channels_, " channels");
    }
    components_ = asked;
}

bss_learner StreamSetup::open(Index memory_budget) const {
    bss_stream_setup setup{.size = sizeof setup,
                           .is_complex = is_complex_type(type_),
                           .channels = channels_,
                           .components = components_,
                           .standardize = standardize_,
                           .step = step_,
                           .precision = precision_of(type_),
                           .start = nullptr};
    if (start_ == nullptr) {
        return open_step(steps_.back(), setup, memory_budget);
    }
    const bool is_complex = start_->is_complex;
    const Vector mean = entries_of(start_->mean, is_complex);
    const Vector unmixing = entries_of(start_->unmixing, is_complex);
    const Vector covariance = entries_of(times_adjoint(start_->mixing, start_->mixing), is_complex);
    Vector kurtosis = start_->report.kurtosis;
    kurtosis.resize(components_, unknown);
    const bss_estimate start{mean.data(), unmixing.data(), covariance.data(), kurtosis.data(),
                             static_cast<double>(start_->report.samples)};
    setup.start = &start;
    return open_step(steps_.back(), setup, memory_budget);
}

bss_model StreamSetup::first_model() const {
    bss_model model;
    if (start_ != nullptr) {
        model = *start_;
    } else {
        model.is_complex = is_complex_type(type_);
        model.mean.resize(parts(model.is_complex) * channels_);
        model.unmixing = Matrix<>(parts(model.is_complex) * components_, std::ssize(model.mean));
        model.mixing = adjoint(model.unmixing);
    }
    model.report.stages.clear();
    model.report.pipeline =
        steps_.front().text + (steps_.size() > 1 ? " | " + steps_.back().text : "");
    return model;
}

} // namespace bss
