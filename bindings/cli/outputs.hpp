// Applies a model to a data set, and writes the result and its plot.
#pragma once

#include "dataset.hpp"
#include "formats/formats.hpp"
#include "library.hpp"

namespace bss::cli {

class Outputs {
  public:
    // Opens the files, so that a bad path is refused before a long fit. `model_path` may be empty.
    Outputs(const Dataset &data, const Options &options, const std::string &model_path);

    // Writes the sources, or the recording without the `removed` components if there are any, and
    // then puts all files in place.
    void write(const Context &context, const Model &model, const std::vector<Index> &removed,
               Notes &notes);

  private:
    const Dataset &data_;
    const Options &options_;
    const Format *format_ = nullptr;
    std::unique_ptr<PendingFile> samples_, plot_, model_;
};

} // namespace bss::cli
