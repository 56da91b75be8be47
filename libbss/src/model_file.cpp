#include "src/model_file.hpp"

#include "src/array.hpp"
#include "src/parts.hpp"

#include <nlohmann/json.hpp>

#include <bit>

namespace bss {
namespace {

using Json = nlohmann::json;

constexpr std::string_view format_name = "libbss model";
constexpr Index format_version = 1;

// FNV-1a over the bits of the numbers, so that a changed digit is noticed and a change of layout is
// not.
std::string checksum(const bss_model &model) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const Vector &entries :
         {entries_of(model.mean, model.is_complex), entries_of(model.unmixing, model.is_complex),
          entries_of(model.mixing, model.is_complex)}) {
        for (const double entry : entries) {
            const auto bits = std::bit_cast<std::uint64_t>(entry + 0.0); // -0 counts as 0
            for (int shift = 0; shift < 64; shift += 8) {
                hash = (hash ^ (bits >> shift & 0xff)) * 0x100000001b3;
            }
        }
    }
    std::string digits;
    for (int shift = 60; shift >= 0; shift -= 4) {
        digits += "0123456789abcdef"[hash >> shift & 0xf];
    }
    return digits;
}

Json row_json(const double *entries, Index count, bool is_complex) {
    Json row = Json::array();
    for (Index i = 0; i < count; ++i) {
        row.push_back(is_complex ? Json::array({entries[2 * i], entries[2 * i + 1]})
                                 : Json(entries[i]));
    }
    return row;
}

std::string compact(const Json &json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A row to a line.
std::string matrix_text(const Matrix<> &matrix, bool is_complex) {
    const Vector entries = entries_of(matrix, is_complex);
    std::string rows;
    for (std::size_t at = 0; at < entries.size(); at += matrix.cols()) {
        rows +=
            text(at == 0 ? "[\n    " : ",\n    ",
                 compact(row_json(&entries[at], matrix.cols() / parts(is_complex), is_complex)));
    }
    return rows.empty() ? "[]" : rows + "\n  ]";
}

Json report_json(const Report &report) {
    Json stages = Json::array();
    for (const StageReport &stage : report.stages) {
        stages.push_back({{"name", stage.name},
                          {"iterations", stage.iterations},
                          {"converged", stage.converged},
                          {"criterion", stage.criterion}});
    }
    return {{"pipeline", report.pipeline},
            {"rank", report.rank},
            {"samples", report.samples},
            {"notes", report.notes},
            {"stages", stages},
            {"kurtosis", report.kurtosis},
            {"explained_variance", report.explained_variance},
            {"interference", report.interference}};
}

template <class... Parts> [[noreturn]] void damaged(const Parts &...parts) {
    throw Error(BSS_ERROR_FORMAT, "not a valid model: ", parts...);
}

const Json &list(const Json &json, const char *name, Index count) {
    if (!json.is_array() || static_cast<Index>(json.size()) != count) {
        damaged("'", name, "' has a list that is not of length ", count);
    }
    return json;
}

Index count_of(const Json &object, const char *name, Index least, Index most) {
    const Json &value = object.at(name);
    if (!value.is_number_integer() || value.get<Index>() < least || value.get<Index>() > most) {
        damaged("'", name, "' is not a whole number from ", least, " to ", most);
    }
    return value.get<Index>();
}

double number_or_unknown(const Json &value) {
    return value.is_null() ? unknown : value.get<double>();
}

void read_row(const Json &row, const char *name, Index count, bool is_complex, Vector &entries) {
    for (const Json &entry : list(row, name, count)) {
        if (is_complex) {
            read_row(entry, name, 2, false, entries);
        } else {
            entries.push_back(entry.get<double>());
        }
    }
}

Matrix<> read_matrix(const Json &file, const char *name, Index rows, Index cols, bool is_complex) {
    Vector entries;
    for (const Json &row : list(file.at(name), name, rows)) {
        read_row(row, name, cols, is_complex, entries);
    }
    return matrix_from_entries(entries.data(), rows, cols, is_complex);
}

Report read_report(const Json &json, Index components, Index channels) {
    constexpr Index most = std::numeric_limits<Index>::max();
    Report report;
    json.at("pipeline").get_to(report.pipeline);
    json.at("notes").get_to(report.notes);
    report.rank = count_of(json, "rank", 0, channels);
    report.samples = count_of(json, "samples", 0, most);
    for (const Json &stage : json.at("stages")) {
        report.stages.push_back(
            {stage.at("name").get<std::string>(), count_of(stage, "iterations", 0, most),
             stage.at("converged").get<bool>(), number_or_unknown(stage.at("criterion"))});
    }
    const auto read_measure = [&](const char *name, Vector &values) {
        for (const Json &value :
             list(json.at(name), name, json.at(name).empty() ? 0 : components)) {
            values.push_back(number_or_unknown(value));
        }
    };
    read_measure("kurtosis", report.kurtosis);
    read_measure("explained_variance", report.explained_variance);
    read_measure("interference", report.interference);
    return report;
}

bss_model read_model(const Json &file) {
    if (!file.contains("format") || file["format"] != format_name) {
        damaged("it does not have \"format\": \"", format_name, "\"");
    }
    const Index version = count_of(file, "version", 1, std::numeric_limits<Index>::max());
    if (version > format_version) {
        throw Error(BSS_ERROR_FORMAT, "the model has format version ", version,
                    ", and this library reads up to ", format_version, "; upgrade libbss");
    }
    bss_model model;
    const bool is_complex = file.at("complex").get_to(model.is_complex);
    const Index channels = count_of(file, "channels", 1, max_channels);
    const Index components = count_of(file, "components", 1, channels);
    if (!file.at("names").empty()) {
        list(file["names"], "names", channels).get_to(model.names);
    }
    read_row(file.at("mean"), "mean", channels, is_complex, model.mean);
    model.mean = vector_from_entries(model.mean, is_complex);
    model.unmixing = read_matrix(file, "unmixing", components, channels, is_complex);
    model.mixing = read_matrix(file, "mixing", channels, components, is_complex);
    model.report = read_report(file.at("report"), components, channels);
    if (!file.at("correlation").empty()) {
        model.report.correlation =
            read_matrix(file, "correlation", components, components, is_complex);
    }
    if (file.contains("checksum") && file["checksum"] != checksum(model)) {
        damaged("its numbers do not match its checksum, so it has been altered");
    }
    return model;
}

} // namespace

std::string model_to_json(const bss_model &model) {
    std::string file;
    const auto field = [&](const char *name, const std::string &value) {
        file += text(file.empty() ? "{" : ",", "\n  \"", name, "\": ", value);
    };
    const bool is_complex = model.is_complex;
    field("format", compact(format_name));
    field("version", compact(format_version));
    field("complex", compact(is_complex));
    field("channels", compact(model.channels()));
    field("components", compact(model.components()));
    field("names", compact(model.names));
    field("mean", compact(row_json(entries_of(model.mean, is_complex).data(), model.channels(),
                                   is_complex)));
    field("unmixing", matrix_text(model.unmixing, is_complex));
    field("mixing", matrix_text(model.mixing, is_complex));
    field("correlation", matrix_text(model.report.correlation, is_complex));
    field("checksum", compact(checksum(model)));
    field("report", compact(report_json(model.report)));
    return file + "\n}\n";
}

bss_model model_from_json(std::string_view json) {
    try {
        return read_model(Json::parse(json));
    } catch (const Json::exception &error) {
        const std::string_view reason = error.what();
        damaged(
            reason.substr(reason.find(']') + 2, reason.find("; last read") - reason.find(']') - 2));
    }
}

bool is_utf8(const char *name) {
    return compact(name) == Json(name).dump(-1, ' ', false, Json::error_handler_t::ignore);
}

} // namespace bss
