// The C API of streams.
#include "src/array.hpp"
#include "src/context.hpp"
#include "src/stream/stream.hpp"

#include <cinttypes>
#include <cstdio>

using namespace bss;

namespace {

bss_status create(bss_context *context, const char *pipeline, Index type, Index channels,
                  const bss_model *start, bss_stream **stream) {
    bss_stream *&result = required(stream, "stream") = nullptr;
    result = new bss_stream(StreamSetup(pipeline, type, channels, start), context->memory_budget());
    return BSS_OK;
}

// A push may not allocate, so it cannot throw; it writes its message in place.
template <class... Values>
bss_status refuse(bss_context &context, bss_status status, const char *format, Values... values) {
    std::snprintf(context.error.data(), context.error.size(), format, values...);
    return status;
}

bss_status check_signals(bss_context &context, const bss_stream &stream, const char *name,
                         const bss_view &view, Index rows, Index cols) {
    if (view.rows != rows || view.cols != cols) {
        return refuse(context, BSS_ERROR_ARGUMENT,
                      "%s must have %" PRId64 " rows and %" PRId64 " columns, but has %" PRId64
                      " and %" PRId64,
                      name, rows, cols, view.rows, view.cols);
    }
    if (is_complex_type(view.type) != stream.is_complex()) {
        return refuse(context, BSS_ERROR_ARGUMENT, "%s must be %s, as the stream is", name,
                      stream.is_complex() ? "complex" : "real");
    }
    return BSS_OK;
}

bss_status check_sources(bss_context &context, const bss_stream &stream, const bss_view &x,
                         const bss_buffer &sources) {
    if (const char *problem = buffer_problem(&sources)) {
        return refuse(context, BSS_ERROR_ARGUMENT, "sources %s", problem);
    }
    if (overlap(x, as_view(sources))) {
        return context.report(BSS_ERROR_ARGUMENT, "sources overlaps x");
    }
    return check_signals(context, stream, "sources", as_view(sources), stream.components(), x.cols);
}

bss_status push(bss_context &context, bss_stream &stream, const bss_view *x,
                const bss_buffer *sources) {
    if (const char *problem = view_problem(x)) {
        return refuse(context, BSS_ERROR_ARGUMENT, "x %s", problem);
    }
    bss_status status = check_signals(context, stream, "x", *x, stream.channels(), x->cols);
    if (status == BSS_OK && sources != nullptr) {
        status = check_sources(context, stream, *x, *sources);
    }
    if (status != BSS_OK) {
        return status;
    }
    if (const auto first = stream.find_bad_stretch(*x)) {
        const auto [channel, sample] = find_non_finite(*x, *first, x->cols - *first);
        return refuse(context, BSS_ERROR_DATA,
                      "channel %" PRId64 " of x is NaN or infinite at sample %" PRId64
                      " (counted from 0)",
                      channel, sample);
    }
    stream.push(*x, sources);
    return BSS_OK;
}

} // namespace

bss_status bss_stream_create(bss_context *context, const char *pipeline, int64_t type,
                             int64_t channels, bss_stream **stream) {
    return guarded(context,
                   [&] { return create(context, pipeline, type, channels, nullptr, stream); });
}

bss_status bss_stream_create_from(bss_context *context, const char *pipeline, int64_t type,
                                  const bss_model *start, bss_stream **stream) {
    return guarded(context, [&] {
        required(stream, "stream") = nullptr;
        return create(context, pipeline, type, required(start, "start").channels(), start, stream);
    });
}

int64_t bss_stream_components(const bss_stream *stream) {
    return stream != nullptr ? stream->components() : 0;
}

bss_status bss_stream_push(bss_context *context, bss_stream *stream, const bss_view *x,
                           const bss_buffer *sources) {
    return guarded(context, [&] {
        return stream != nullptr ? push(*context, *stream, x, sources)
                                 : context->report(BSS_ERROR_ARGUMENT, "stream is NULL");
    });
}

bss_status bss_stream_freeze(bss_context *context, bss_stream *stream, int64_t frozen) {
    return guarded(context, [&] { required(stream, "stream").freeze(frozen != 0); });
}

bss_status bss_stream_model(bss_context *context, const bss_stream *stream, bss_model **model) {
    return guarded(context, [&] {
        bss_model *&result = cleared(model);
        result = new bss_model(required(stream, "stream").model());
    });
}

void bss_stream_destroy(bss_stream *stream) { delete stream; }
