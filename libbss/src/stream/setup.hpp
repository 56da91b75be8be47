// What the arguments of bss_stream_create mean, checked and put as a learner wants them.
#pragma once

#include "src/descriptor.hpp"
#include "src/model.hpp"

namespace bss {

class StreamSetup {
  public:
    // `start` may be null. Throws if the arguments do not make a stream.
    StreamSetup(const char *pipeline, Index type, Index channels, const bss_model *start);

    // The caller destroys the learner.
    bss_learner open(Index memory_budget) const;

    // The start, or else a model whose outputs are all zero.
    bss_model first_model() const;

  private:
    void read_whitening(const Step &whiten);

    Index type_;
    Index channels_;
    Index components_;
    bool standardize_ = false;
    double step_ = 0;
    const bss_model *start_;
    std::vector<Step> steps_;
};

} // namespace bss
