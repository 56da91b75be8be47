// bss stages: the library's tables of stages, for a terminal, as JSON, or as the manual's page.
#include "json.hpp"
#include "library.hpp"
#include "options.hpp"

#include <iomanip>
#include <iostream>
#include <map>

namespace bss::cli {
namespace {

std::string text_of(const Json &value) {
    return value.is_string()   ? value.get<std::string>()
           : value.is_number() ? cat(std::setprecision(10), value.get<double>())
                               : value.dump();
}

std::vector<std::string> words_of(const Json &table, const char *key, const char *quote = "") {
    std::vector<std::string> words;
    for (const Json &word : table.value(key, Json::array())) {
        words.push_back(cat(quote, text_of(word), quote));
    }
    return words;
}

// Such as "auto, or a number from 0 to 1".
std::string accepted_values(const Json &option, const char *quote) {
    std::vector<std::string> values = words_of(option, "words", quote);
    if (option.contains("minimum")) {
        const auto bounded = [&](const char *key) {
            return option.value(key, Json()).is_number() && std::abs(double(option[key])) < 1e9;
        };
        static const std::map<std::string, std::string> nouns{{"integer", "an integer"},
                                                              {"real", "a number"},
                                                              {"integers", "a list of integers"},
                                                              {"reals", "a list of numbers"}};
        std::string numbers = nouns.at(option["type"]);
        if (bounded("minimum")) {
            numbers += cat(" from ", text_of(option["minimum"]));
        }
        if (bounded("maximum")) {
            numbers += cat(bounded("minimum") ? " to " : " up to ", text_of(option["maximum"]));
        }
        values.push_back(cat(values.empty() ? "" : "or ", numbers));
    }
    return values.empty() ? text_of(option["type"]) : join(values);
}

std::string contract(const Json &stage) {
    std::vector<std::string> sentences;
    for (const auto &[key, heading] :
         {std::pair{"needs", "Needs"}, {"provides", "Provides"}, {"traits", "Traits"}}) {
        if (const auto words = words_of(stage, key); !words.empty()) {
            sentences.push_back(cat(heading, ": ", join(words), '.'));
        }
    }
    return join(sentences, " ");
}

void print_stage(const Json &stage) {
    std::cout << text_of(stage["name"]) << ": " << text_of(stage["help"]) << '\n'
              << contract(stage) << '\n';
    for (const Json &option : stage["options"]) {
        std::cout << "\n  " << text_of(option["name"]) << '=' << text_of(option["default"]) << "  ("
                  << accepted_values(option, "") << ")\n      " << text_of(option["help"]) << '\n';
    }
}

std::string table_cell(const Json &value) {
    std::string cell;
    for (const char c : text_of(value)) {
        cell += c == '|' ? "\\|" : std::string(1, c);
    }
    return cell;
}

void print_markdown(const Json &stages) {
    std::cout
        << "# Stages\n\n`bss stages --markdown` writes this page from the stages' own tables. "
           "A pipeline joins stages\nwith `|` and sets options by name, as in "
           "`whiten(components=20) | jade | oforia`. What a stage\nneeds and no earlier one "
           "provides is filled in.\n\n| stage | what it does |\n| --- | --- |\n";
    for (const Json &stage : stages) {
        const std::string name = stage["name"];
        std::cout << "| [`" << name << "`](#" << name << ") | " << table_cell(stage["help"])
                  << " |\n";
    }
    for (const Json &stage : stages) {
        std::cout << "\n## " << text_of(stage["name"]) << "\n\n" << text_of(stage["help"]) << '\n';
        if (!contract(stage).empty()) {
            std::cout << '\n' << contract(stage) << '\n';
        }
        if (!stage["options"].empty()) {
            std::cout << "\n| option | default | values | meaning |\n| --- | --- | --- | --- |\n";
        }
        for (const Json &option : stage["options"]) {
            std::cout << "| `" << text_of(option["name"]) << "` | `" << text_of(option["default"])
                      << "` | " << accepted_values(option, "`") << " | "
                      << table_cell(option["help"]) << " |\n";
        }
    }
}

} // namespace

void stages(const Options &options) {
    const Context context;
    Index count = 0;
    context.check(bss_list_stages(context, &count));
    Json tables = Json::array();
    for (Index k = 0; k < count; ++k) {
        if (options.stage.empty() || options.stage == bss_stage_name(context, k)) {
            tables.push_back(Json::parse(bss_stage_json(context, k)));
        }
    }
    if (tables.empty() && !options.stage.empty()) {
        context.check(bss_check_pipeline(context, options.stage.c_str())); // names the nearest
        bad_use("'", options.stage, "' is not the name of one stage");
    }
    if (options.json) {
        std::cout << to_text(tables) << '\n';
    } else if (options.markdown) {
        print_markdown(tables);
    } else if (!options.stage.empty()) {
        print_stage(tables.front());
    } else {
        for (const Json &stage : tables) {
            std::cout << std::left << std::setw(12) << text_of(stage["name"]) << ' '
                      << text_of(stage["help"]) << '\n';
        }
        std::cout << "\n`bss stages NAME` gives a stage's options.\n";
    }
}

} // namespace bss::cli
