// Finds stages. Modules load once and stay, so what is returned lasts as long as the process.
#pragma once

#include "numerics/error.hpp"

#include <bss/plugin.h>

#include <vector>

namespace bss {

// A module's tables, checked and brought to this version's size.
struct StageEntry {
    bss_stage table;
    std::vector<bss_option> options;
};

void register_plugin(const bss_plugin *plugin);
void add_plugin_directory(const char *directory);

// Null if there is none.
const StageEntry *find_stage(std::string_view name);

// The stage that each name stands for, sorted by name.
std::vector<const StageEntry *> all_stages();

// Why modules were skipped, as text to append to a message.
std::string skipped_modules();

} // namespace bss
