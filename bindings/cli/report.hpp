// What the command tells the user on standard output.
#pragma once

#include "dataset.hpp"
#include "library.hpp"

namespace bss::cli {

// The columns used and left out, then with `of_fit` the model's report, then the notes.
void report(const Context &context, const Dataset &data, const Model &model, bool of_fit,
            const Notes &notes, bool as_json);

} // namespace bss::cli
