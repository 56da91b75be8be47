#pragma once

#include "dataset.hpp"
#include "ranks.hpp"

namespace bss::cli {

// Fits a model to the data set, read block by block, each rank taking an equal share of the rows.
// Rows with a missing value are left out. A fit that did not converge adds a note.
Model fit(const Context &context, const Dataset &data, const Options &options, const Ranks &ranks,
          Notes &notes);

} // namespace bss::cli
