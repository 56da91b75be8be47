// Reading a model and its report, and making one from given matrices.
#include "numerics/linalg.hpp"
#include "src/array.hpp"
#include "src/context.hpp"
#include "src/model_file.hpp"
#include "src/parts.hpp"

using namespace bss;

namespace {

const StageReport *stage_of(const bss_model *model, Index stage) {
    return stage >= 0 && stage < bss_model_stages(model) ? &model->report.stages[stage] : nullptr;
}

bss_status write_matrix(bss_context *context, const bss_model *model, Matrix<> bss_model::*field,
                        const bss_buffer *out) {
    return guarded(context, [&] {
        const Matrix<> &matrix = required(model, "model").*field;
        const Index size = parts(model->is_complex);
        write_entries(entries_of(matrix, model->is_complex), matrix.rows() / size,
                      matrix.cols() / size, model->is_complex, out);
    });
}

bss_status write_measure(bss_context *context, const bss_model *model, Vector Report::*field,
                         const bss_buffer *out) {
    return guarded(context, [&] {
        Vector values = required(model, "model").report.*field;
        values.resize(model->components(), unknown);
        write_vector(values, false, out);
    });
}

Matrix<> read_matrix(const bss_view &view, const char *name, bool is_complex) {
    return matrix_from_entries(read_entries(view, name, is_complex).data(), view.rows, view.cols,
                               is_complex);
}

Matrix<> pseudo_inverse(const Matrix<> &unmixing) {
    // A square matrix has one inverse, which is found best with the channels' units taken out.
    Vector scale(unmixing.cols(), 1);
    for (Index j = 0; j < unmixing.cols() && unmixing.rows() == unmixing.cols(); ++j) {
        double size = 0;
        for (Index i = 0; i < unmixing.rows(); ++i) {
            size = std::max(size, std::abs(unmixing(i, j)));
        }
        scale[j] = size > 0 ? 1 / size : 1;
    }
    auto [left, values, right] = singular_values(scale_rows(scale, adjoint(unmixing)));
    if (!(values.back() > 1e-14 * values.front())) {
        throw Error(BSS_ERROR_DATA, "the rows of unmixing are not linearly independent");
    }
    for (double &value : values) {
        value = 1 / value;
    }
    return scale_rows(scale, left * scale_rows(values, right));
}

} // namespace

int64_t bss_model_type(const bss_model *model) {
    return model == nullptr ? 0 : model->is_complex ? BSS_C128 : BSS_F64;
}

int64_t bss_model_channels(const bss_model *model) { return model ? model->channels() : 0; }
int64_t bss_model_components(const bss_model *model) { return model ? model->components() : 0; }
int64_t bss_model_rank(const bss_model *model) { return model ? model->report.rank : 0; }
int64_t bss_model_samples(const bss_model *model) { return model ? model->report.samples : 0; }
int64_t bss_model_stages(const bss_model *model) {
    return model ? std::ssize(model->report.stages) : 0;
}

const char *bss_model_channel_name(const bss_model *model, int64_t channel) {
    const bool known = model != nullptr && channel >= 0 && channel < std::ssize(model->names);
    return known ? model->names[channel].c_str() : nullptr;
}

const char *bss_model_pipeline(const bss_model *model) {
    return model ? model->report.pipeline.c_str() : nullptr;
}

const char *bss_model_notes(const bss_model *model) {
    return model ? model->report.notes.c_str() : nullptr;
}

const char *bss_model_stage_name(const bss_model *model, int64_t stage) {
    const StageReport *found = stage_of(model, stage);
    return found ? found->name.c_str() : nullptr;
}

int64_t bss_model_stage_iterations(const bss_model *model, int64_t stage) {
    const StageReport *found = stage_of(model, stage);
    return found ? found->iterations : 0;
}

int64_t bss_model_stage_converged(const bss_model *model, int64_t stage) {
    const StageReport *found = stage_of(model, stage);
    return found && found->converged;
}

double bss_model_stage_criterion(const bss_model *model, int64_t stage) {
    const StageReport *found = stage_of(model, stage);
    return found ? found->criterion : unknown;
}

bss_status bss_model_mean(bss_context *context, const bss_model *model, const bss_buffer *out) {
    return guarded(context, [&] {
        const bool is_complex = required(model, "model").is_complex;
        write_vector(entries_of(model->mean, is_complex), is_complex, out);
    });
}

bss_status bss_model_unmixing(bss_context *context, const bss_model *model, const bss_buffer *out) {
    return write_matrix(context, model, &bss_model::unmixing, out);
}

bss_status bss_model_mixing(bss_context *context, const bss_model *model, const bss_buffer *out) {
    return write_matrix(context, model, &bss_model::mixing, out);
}

bss_status bss_model_kurtosis(bss_context *context, const bss_model *model, const bss_buffer *out) {
    return write_measure(context, model, &Report::kurtosis, out);
}

bss_status bss_model_explained_variance(bss_context *context, const bss_model *model,
                                        const bss_buffer *out) {
    return write_measure(context, model, &Report::explained_variance, out);
}

bss_status bss_model_interference(bss_context *context, const bss_model *model,
                                  const bss_buffer *out) {
    return write_measure(context, model, &Report::interference, out);
}

bss_status bss_model_correlation(bss_context *context, const bss_model *model,
                                 const bss_buffer *out) {
    return guarded(context, [&] {
        const Index n = required(model, "model").components();
        Vector entries = entries_of(model->report.correlation, model->is_complex);
        entries.resize(n * n * parts(model->is_complex), unknown);
        write_entries(entries, n, n, model->is_complex, out);
    });
}

void bss_model_destroy(bss_model *model) { delete model; }

bss_status bss_model_create(bss_context *context, const bss_view *mean, const bss_view *unmixing,
                            const bss_view *mixing, bss_model **model) {
    return guarded(context, [&] {
        bss_model *&result = cleared(model);
        const Index components = checked_view(unmixing, "unmixing").rows;
        const Index channels = unmixing->cols;
        if (components < 1 || components > channels || channels > max_channels) {
            throw Error(BSS_ERROR_ARGUMENT, "unmixing has ", components, " rows and ", channels,
                        " columns, but needs a column for each of up to ", max_channels,
                        " channels, and from one to that many rows");
        }
        bss_model made;
        const bool is_complex = made.is_complex = is_complex_type(unmixing->type);
        made.unmixing = read_matrix(*unmixing, "unmixing", is_complex);
        made.mean.resize(made.unmixing.cols());
        if (mean != nullptr) {
            const bss_view row = checked_vector(mean, "mean", channels);
            require_shape(row, "mean", 1, channels, is_complex && is_complex_type(row.type));
            made.mean = vector_from_entries(read_entries(row, "mean", is_complex), is_complex);
        }
        if (mixing != nullptr) {
            require_shape(checked_view(mixing, "mixing"), "mixing", channels, components,
                          is_complex);
            made.mixing = read_matrix(*mixing, "mixing", is_complex);
        } else {
            made.mixing = exact_parts(pseudo_inverse(made.unmixing), is_complex);
        }
        made.report.rank = components;
        result = new bss_model(std::move(made));
    });
}

bss_status bss_model_with_names(bss_context *context, const bss_model *model,
                                const char *const *names, int64_t count, bss_model **named) {
    return guarded(context, [&] {
        bss_model *&result = cleared(named);
        bss_model copy = required(model, "model");
        if (count != copy.channels()) {
            throw Error(BSS_ERROR_ARGUMENT, "there are ", count, " names for ", copy.channels(),
                        " channels");
        }
        copy.names.clear();
        for (const char *name : std::span(&required(names, "names"), count)) {
            if (!is_utf8(&required(name, "a name"))) {
                throw Error(BSS_ERROR_ARGUMENT, "the name of channel ", copy.names.size(),
                            " (counted from 0) is not UTF-8");
            }
            copy.names.emplace_back(name);
        }
        result = new bss_model(std::move(copy));
    });
}
