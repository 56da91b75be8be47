// Parses descriptors such as "whiten(components=20) | jade(tol=1e-8)" against the stages' tables.
#pragma once

#include "numerics/matrix.hpp"
#include "src/registry.hpp"

namespace bss {

struct Value {
    std::string word;
    Vector numbers;
};

// A stage with a value for each option in its table.
struct Step {
    const StageEntry *stage;
    std::vector<Value> values;
    std::string text; // with the options that were given, and parses to the same step

    const bss_stage &table() const { return stage->table; }
    const char *name() const { return table().name; }
};

// NULL or a blank descriptor stands for `fallback`. Throws BSS_ERROR_PIPELINE.
std::vector<Step> parse_descriptor(const char *descriptor, const char *fallback = "auto");

std::vector<std::string_view> words_of(const bss_option &option);

// "a, b or c"
std::string alternatives(const std::vector<std::string_view> &names);

} // namespace bss
