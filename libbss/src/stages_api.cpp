// Listing stages, and adding to them.
#include "src/array.hpp"
#include "src/context.hpp"
#include "src/descriptor.hpp"

#include <nlohmann/json.hpp>

using namespace bss;

namespace {

using Json = nlohmann::json;

// The names of the bits that are set, from the lowest up.
Json bit_names(Index bits, std::initializer_list<const char *> names) {
    Json set = Json::array();
    for (const char *name : names) {
        if ((bits & 1) != 0) {
            set.push_back(name);
        }
        bits >>= 1;
    }
    return set;
}

Json option_json(const bss_option &option) {
    constexpr std::array types{"word", "integer", "real", "integers", "reals"};
    Json json{{"name", option.name},
              {"type", types[option.type - BSS_OPTION_WORD]},
              {"default", option.default_value},
              {"help", option.help},
              {"words", words_of(option)}};
    if (option.type != BSS_OPTION_WORD) {
        json["minimum"] = option.minimum;
        json["maximum"] = option.maximum;
    }
    return json;
}

std::string stage_json(const StageEntry &stage) {
    const auto facts = [](Index bits) {
        return bit_names(bits, {"full_rank", "white", "matrices", "separated"});
    };
    Json options = Json::array();
    for (const bss_option &option : stage.options) {
        options.push_back(option_json(option));
    }
    Json traits =
        bit_names(stage.table.traits, {"complex", "in_order", "working_copy", "shorthand"});
    if (stage.table.open != nullptr) {
        traits.push_back("streaming");
    }
    const Json json{{"name", stage.table.name},
                    {"help", stage.table.help},
                    {"needs", facts(stage.table.needs)},
                    {"provides", facts(stage.table.provides)},
                    {"traits", traits},
                    {"options", options}};
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const char *listed(const bss_context *context, Index stage,
                   std::string bss_context::ListedStage::*field) {
    const bool exists = context != nullptr && stage >= 0 && stage < std::ssize(context->listing);
    return exists ? (context->listing[stage].*field).c_str() : nullptr;
}

} // namespace

bss_status bss_list_stages(bss_context *context, int64_t *count) {
    return guarded(context, [&] {
        required(count, "count") = 0;
        context->listing.clear();
        for (const StageEntry *stage : all_stages()) {
            context->listing.push_back({stage->table.name, stage->table.help, stage_json(*stage)});
        }
        *count = std::ssize(context->listing);
    });
}

const char *bss_stage_name(const bss_context *context, int64_t stage) {
    return listed(context, stage, &bss_context::ListedStage::name);
}

const char *bss_stage_help(const bss_context *context, int64_t stage) {
    return listed(context, stage, &bss_context::ListedStage::help);
}

const char *bss_stage_json(const bss_context *context, int64_t stage) {
    return listed(context, stage, &bss_context::ListedStage::json);
}

bss_status bss_register_plugin(bss_context *context, const bss_plugin *plugin) {
    return guarded(context, [&] { register_plugin(&required(plugin, "plugin")); });
}

bss_status bss_add_plugin_directory(bss_context *context, const char *directory) {
    return guarded(context, [&] { add_plugin_directory(&required(directory, "directory")); });
}
