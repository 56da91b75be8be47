// The C API with ownership, and with its errors as exceptions.
#pragma once

#include "formats/file.hpp"

#include <bss/bss.h>
#include <memory>

namespace bss::cli {

template <auto destroy> struct Destroy {
    template <class Object> void operator()(Object *object) const { destroy(object); }
};
using Model = std::unique_ptr<bss_model, Destroy<bss_model_destroy>>;

class Context {
  public:
    explicit Context(Index threads = 0) {
        bss_context *context = nullptr;
        if (bss_context_create(&context) != BSS_OK) {
            throw std::bad_alloc();
        }
        context_.reset(context);
        check(bss_context_set_threads(context, threads));
    }

    operator bss_context *() const { return context_.get(); }

    void check(bss_status status) const {
        if (status < 0) {
            throw Failure(blame_for(status), bss_context_error(*this));
        }
    }

    // Calls a function whose last argument receives a model.
    template <class Make, class... Arguments> Model make(Make make, Arguments... arguments) const {
        bss_model *model = nullptr;
        check(make(*this, arguments..., &model));
        return Model(model);
    }

    Model load(const std::string &path) const {
        bss_model *model = nullptr;
        const bss_status status = bss_model_load(*this, path.c_str(), &model);
        if (status == BSS_ERROR_FORMAT) {
            bad_data(path, ": ", bss_context_error(*this));
        }
        check(status);
        return Model(model);
    }

    void save(const Model &model, File &file) const {
        const char *json = nullptr;
        check(bss_model_to_json(*this, model.get(), &json));
        file.write(json);
    }

  private:
    static Blame blame_for(bss_status status) {
        switch (status) {
        case BSS_ERROR_ARGUMENT:
        case BSS_ERROR_PIPELINE:
            return Blame::usage;
        case BSS_ERROR_DATA:
        case BSS_ERROR_NUMERICAL:
        case BSS_ERROR_FORMAT:
            return Blame::data;
        default:
            return Blame::system;
        }
    }

    std::unique_ptr<bss_context, Destroy<bss_context_destroy>> context_;
};

} // namespace bss::cli
