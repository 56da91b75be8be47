// A handle on a stream, for tests.
#pragma once

#include "support/support.hpp"

namespace bss::test {

class Stream {
  public:
    Stream(const std::string &pipeline, Index channels, Index type = BSS_F64) {
        bss_stream *made = nullptr;
        context.require(bss_stream_create(context, pipeline.c_str(), type, channels, &made));
        handle_.reset(made, bss_stream_destroy);
    }

    Stream(const std::string &pipeline, const Model &start) {
        bss_stream *made = nullptr;
        context.require(
            bss_stream_create_from(context, pipeline.c_str(), bss_model_type(start), start, &made));
        handle_.reset(made, bss_stream_destroy);
    }

    operator bss_stream *() const { return handle_.get(); }

    template <class S> Matrix<S> push(const Matrix<S> &x) {
        Matrix<S> sources(bss_stream_components(*this), x.cols());
        const bss_view in = view_of(x);
        const bss_buffer out = buffer_of(sources);
        context.require(bss_stream_push(context, *this, &in, &out));
        return sources;
    }

    void learn(const bss_view &x) { context.require(bss_stream_push(context, *this, &x, nullptr)); }

    Model model() const {
        bss_model *made = nullptr;
        context.require(bss_stream_model(context, *this, &made));
        return made;
    }

    // The unmixing matrix times the true mixing matrix.
    template <class S> Matrix<S> global(const Matrix<S> &mixing) const {
        return model().unmixing<S>() * mixing;
    }

    Context context;

  private:
    std::shared_ptr<bss_stream> handle_;
};

} // namespace bss::test
