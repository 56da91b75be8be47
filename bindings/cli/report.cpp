#include "report.hpp"

#include "channels.hpp"
#include "formats/strings.hpp"
#include "json.hpp"

#include <iomanip>
#include <iostream>
#include <map>

namespace bss::cli {
namespace {

Json describe(const Recording &recording) {
    const Reader &reader = *recording.reader;
    Json used = Json::array(), left_out = Json::array();
    const auto entry = [&](Index k) {
        const Column &column = reader.columns[k];
        return Json{{"column", k + 1}, {"name", column.name}, {"unit", column.unit}};
    };
    for (const Index k : recording.channels) {
        used.push_back(entry(k));
    }
    for (Index k = 0; k < std::ssize(reader.columns); ++k) {
        if (std::ranges::count(recording.channels, k) == 0) {
            const std::string &reason = reader.columns[k].aside;
            left_out.push_back(entry(k));
            left_out.back()["reason"] = reason.empty() ? "not chosen" : reason;
        }
    }
    const double rate = recording.channel(0).rate;
    return {{"path", reader.path},
            {"samples", recording.rows()},
            {"rate", rate > 0 ? Json(rate) : Json()},
            {"used", used},
            {"left_out", left_out}};
}

// The channel where each component is largest, which helps to recognise it.
std::vector<std::string> strongest_channels(const Context &context, const bss_model *model,
                                            const Dataset &data) {
    const std::vector<std::string> labels = data.labels();
    Block mixing;
    const double *column =
        mixing.reshape<double>(bss_model_components(model), data.channels(), data.complex());
    const bss_buffer buffer = mixing.buffer();
    context.check(bss_model_mixing(context, model, &buffer));
    const auto size = [&](Index k) {
        return data.complex() ? std::hypot(column[2 * k], column[2 * k + 1]) : std::abs(column[k]);
    };
    std::vector<std::string> strongest(mixing.rows);
    for (std::string &label : strongest) {
        Index peak = 0;
        for (Index k = 1; k < mixing.channels; ++k) {
            peak = size(k) > size(peak) ? k : peak;
        }
        label = labels[peak];
        column += mixing.width();
    }
    return strongest;
}

void add_fit(Json &json, const Context &context, const bss_model *model, const Dataset &data) {
    json["pipeline"] = bss_model_pipeline(model);
    json["samples"] = bss_model_samples(model);
    json["missing"] = data.rows() - bss_model_samples(model);
    json["rank"] = bss_model_rank(model);
    for (Index k = 0; k < bss_model_stages(model); ++k) {
        json["stages"].push_back({{"name", bss_model_stage_name(model, k)},
                                  {"iterations", bss_model_stage_iterations(model, k)},
                                  {"converged", bss_model_stage_converged(model, k) != 0},
                                  {"criterion", bss_model_stage_criterion(model, k)}});
    }
    std::vector<double> values(bss_model_components(model));
    const bss_buffer buffer = bss_planar_buffer(values.data(), BSS_F64, 1, std::ssize(values));
    for (const auto &[key, get] : {std::pair{"variance", &bss_model_explained_variance},
                                   std::pair{"kurtosis", &bss_model_kurtosis},
                                   std::pair{"interference", &bss_model_interference}}) {
        context.check(get(context, model, &buffer));
        for (std::size_t k = 0; k < values.size(); ++k) {
            json["components"][k][key] = values[k];
        }
    }
    const std::vector<std::string> strongest = strongest_channels(context, model, data);
    for (std::size_t k = 0; k < strongest.size(); ++k) {
        json["components"][k]["strongest_in"] = strongest[k];
    }
}

// Such as "2-9", with the names, or the first and last of many.
std::string column_list(const Json &columns) {
    constexpr std::size_t most_names = 6;
    std::vector<Index> indices;
    std::vector<std::string> names;
    for (const Json &column : columns) {
        indices.push_back(column["column"].get<Index>() - 1);
        if (const std::string name = column["name"]; !name.empty()) {
            names.push_back(printable(name));
        }
    }
    if (names.size() > most_names) {
        names = {names[0], names[1], "...", names.back()};
    }
    return cat(indices.size() == 1 ? "column " : "columns ", as_ranges(indices),
               names.empty() ? "" : cat(" (", join(names), ')'));
}

void print_input(const Json &input) {
    std::cout << printable(input["path"].get<std::string>()) << ": "
              << counted(std::ssize(input["used"]), "channel") << ", "
              << counted(input["samples"], "sample")
              << (input["rate"].is_null() ? "" : cat(" at ", input["rate"].get<double>(), " Hz"))
              << "\n  used: " << column_list(input["used"]) << '\n';
    std::map<std::string, Json> by_reason;
    for (const Json &column : input["left_out"]) {
        by_reason[column["reason"]].push_back(column);
    }
    for (const auto &[reason, columns] : by_reason) {
        std::cout << "  left out: " << column_list(columns) << ": " << reason << '\n';
    }
}

std::string figure(double value, int decimals, const char *unit) {
    return std::isnan(value) ? "-" : cat(std::fixed, std::setprecision(decimals), value, unit);
}

void print_fit(const Json &json) {
    std::cout << "pipeline: " << json["pipeline"].get<std::string>() << "\n\n"
              << "component  variance  kurtosis  interference  strongest in\n";
    Index number = 0;
    for (const Json &component : json["components"]) {
        std::cout << std::setw(9) << ++number << std::setw(10)
                  << figure(100 * component["variance"].get<double>(), 2, "%") << std::setw(10)
                  << figure(component["kurtosis"], 2, "") << std::setw(14)
                  << figure(10 * std::log10(component["interference"].get<double>()), 1, " dB")
                  << "  " << component["strongest_in"].get<std::string>() << '\n';
    }
}

} // namespace

void report(const Context &context, const Dataset &data, const Model &model, bool of_fit,
            const Notes &notes, bool as_json) {
    Json json;
    for (const Recording &recording : data.recordings()) {
        json["inputs"].push_back(describe(recording));
    }
    Notes all;
    if (of_fit) {
        add_fit(json, context, model.get(), data);
        if (json["missing"] > 0) {
            all.push_back(
                cat("the fit left out ", counted(json["missing"], "row"), " with missing values"));
        }
        std::istringstream lines(bss_model_notes(model.get()));
        for (std::string line; std::getline(lines, line);) {
            all.push_back(line);
        }
    }
    all.insert(all.end(), notes.begin(), notes.end());
    if (as_json) {
        json["notes"] = all;
        std::cout << to_text(json) << '\n';
        return;
    }
    std::ranges::for_each(json["inputs"], print_input);
    if (of_fit) {
        print_fit(json);
    }
    for (const std::string &note : all) {
        std::cout << (&note == all.data() ? "\n" : "") << "note: " << printable(note) << '\n';
    }
}

} // namespace bss::cli
