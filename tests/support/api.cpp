#include "support/support.hpp"

namespace bss::test {

void check_below(double value, double limit, const char *what, const char *file, int line) {
    if (!(value <= limit)) {
        print_error("%s is %.6g, above %.6g\n", what, value, limit);
        _fail(file, line);
    }
}

void check_mentions(const std::string &message, const std::string &words, const char *file,
                    int line) {
    if (message.find(words) == std::string::npos) {
        print_error("\"%s\" does not mention \"%s\"\n", message.c_str(), words.c_str());
        _fail(file, line);
    }
}

Context::Context(Index threads) {
    bss_context *context = nullptr;
    assert_int_equal(bss_context_create(&context), BSS_OK);
    handle_ = {context, bss_context_destroy};
    require(bss_context_set_threads(context, threads));
}

void Context::require(bss_status status) const {
    if (status != BSS_OK) {
        fail_msg("status %d: %s", status, bss_context_error(*this));
    }
}

namespace {

template <class S>
Matrix<S> read(const bss_model *model, decltype(&bss_model_mean) getter, Index rows, Index cols) {
    const Context context;
    Matrix<S> result(rows, cols);
    const bss_buffer out = buffer_of(result);
    context.require(getter(context, model, &out));
    return result;
}

} // namespace

template <class S> Matrix<S> Model::mean() const {
    return read<S>(*this, bss_model_mean, bss_model_channels(*this), 1);
}

template <class S> Matrix<S> Model::unmixing() const {
    return read<S>(*this, bss_model_unmixing, components(), bss_model_channels(*this));
}

template <class S> Matrix<S> Model::mixing() const {
    return read<S>(*this, bss_model_mixing, bss_model_channels(*this), components());
}

template <class S> Matrix<S> Model::transform(const Matrix<S> &x) const {
    const Context context;
    Matrix<S> sources(components(), x.cols());
    const bss_view in = view_of(x);
    const bss_buffer out = buffer_of(sources);
    context.require(bss_transform(context, *this, &in, &out));
    return sources;
}

Vector Model::measure(decltype(&bss_model_kurtosis) getter) const {
    const Matrix<> values = read<double>(*this, getter, 1, components());
    return {values.data(), values.data() + values.size()};
}

#define BSS_INSTANTIATE(S)                                                                         \
    template Matrix<S> Model::mean() const;                                                        \
    template Matrix<S> Model::unmixing() const;                                                    \
    template Matrix<S> Model::mixing() const;                                                      \
    template Matrix<S> Model::transform(const Matrix<S> &) const;
BSS_INSTANTIATE(double)
BSS_INSTANTIATE(Complex)

Outcome attempt(const Context &context, const std::function<bss_status(bss_model **)> &call) {
    bss_model *model = nullptr;
    const bss_status status = call(&model);
    assert_int_equal(model == nullptr, status < 0);
    return {status, context.error(), model};
}

Outcome try_fit(const std::string &pipeline, const bss_view &x, const Context &context) {
    return attempt(
        context, [&](bss_model **model) { return bss_fit(context, pipeline.c_str(), &x, model); });
}

Model fit(const std::string &pipeline, const bss_view &x, const Context &context) {
    const Outcome outcome = try_fit(pipeline, x, context);
    context.require(outcome.status);
    return outcome.model;
}

Model fit_weighted(const std::string &pipeline, const bss_view &x, const Vector &weights) {
    const Context context;
    const bss_view row = view_of(weights);
    bss_model *model = nullptr;
    context.require(bss_fit_weighted(context, pipeline.c_str(), &x, &row, &model));
    return model;
}

} // namespace bss::test
