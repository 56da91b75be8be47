// A callback source over an array, which hands out blocks of a given length.
#pragma once

#include "support/support.hpp"

namespace bss::test {

struct Blocks {
    bss_view x;
    Index length;
    const Vector *weights = nullptr;
    Index segment_length = 0; // a multiple of `length`; 0 for one segment
    Index fail_at = -1;       // the call of `read` that fails
    Index rewinds = 0;
    Index reads = 0;
    Index position = 0;

    Outcome fit(const std::string &pipeline, const Context &context = Context()) {
        return attempt(context, [&](bss_model **model) {
            return bss_fit_source(context, pipeline.c_str(), read, rewind, this, nullptr, nullptr,
                                  model);
        });
    }

    static std::int32_t read(void *user, bss_block *block) {
        Blocks &self = *static_cast<Blocks *>(user);
        const Index count = std::min(self.length, self.x.cols - self.position);
        block->samples = self.x;
        block->samples.data =
            static_cast<const double *>(self.x.data) + self.position * self.x.col_stride;
        block->samples.cols = count;
        if (self.weights != nullptr) {
            block->weights = bss_planar(self.weights->data() + self.position, BSS_F64, 1, count);
        }
        block->starts_segment = self.segment_length > 0 && self.position % self.segment_length == 0;
        self.position += count;
        return self.reads++ == self.fail_at ? 5 : 0;
    }

    static std::int32_t rewind(void *user) {
        Blocks &self = *static_cast<Blocks *>(user);
        self.position = 0;
        ++self.rewinds;
        return 0;
    }
};

} // namespace bss::test
