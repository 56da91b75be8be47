// Runs the papers' experiments at full size, and prints the results as JSON for draw.py.
#include <iostream>
#include <nlohmann/json.hpp>

#include "papers/experiments.hpp"

using namespace bss;
using namespace bss::papers;
using Json = nlohmann::ordered_json;

namespace {

Json rows_of(const Matrix<> &m) {
    Json rows = Json::array();
    for (Index i = 0; i < m.rows(); ++i) {
        rows.push_back(Vector(m.row(i), m.row(i) + m.cols()));
    }
    return rows;
}

Json table1() {
    constexpr Index trials = 1000;
    const auto entry = [](const std::string &pipeline, const Matrix<> &theory) {
        return Json{{"measured", rows_of(table1_measured(pipeline, trials))},
                    {"theory", rows_of(theory)}};
    };
    return {{"JADE", entry("jade", table1_theory_of_jade())},
            {"OFORIA", entry(table1_oforia, table1_theory_of_oforia())}};
}

Json figure1() {
    const auto uniform = moments_of(Law::uniform);
    const auto rayleigh = moments_of(Law::rayleigh);
    const Vector weights{0, 1.0 / 3, 3.0 / 7, 0.5, gwfoe::paper_weight(uniform, rayleigh), 1};
    Json figure{{"weights", weights},
                {"names", {"AEML", "AML", "SICA", "JADE", "optimal", "EML"}},
                {"theory", Json::array()}};
    for (Index samples = 1000; samples <= 10'000; samples += 1000) {
        figure["measured"].push_back(angle_errors(weights, samples, 5'000'000 / samples));
    }

    std::vector<std::string> pipelines;
    for (const double w : weights) {
        pipelines.push_back(text("jacobi(w=", w, ")"));
    }
    for (const double sum :
         pair_interference(Law::uniform, Law::rayleigh, pipelines, 10'000, 2000)) {
        figure["whitened_measured"].push_back((sum - 0.5) / 2);
    }
    for (int percent = 0; percent <= 100; ++percent) {
        const double w = percent / 100.0;
        figure["theory"].push_back({w, gwfoe::angle_variance(w, uniform, rayleigh),
                                    gwfoe::whitened_angle_variance(w, uniform, rayleigh)});
    }
    return figure;
}

Json weight_table() {
    const std::vector<std::string> pipelines{"jacobi(w=0.5)", "jacobi(w=paper)", "jacobi(w=auto)"};
    const auto row = [&](Law first, Law second) {
        return pair_interference(first, second, pipelines, 10'000, 2000);
    };
    return {{"uniform, Rayleigh", row(Law::uniform, Law::rayleigh)},
            {"uniform, Laplace", row(Law::uniform, Law::laplace)},
            {"uniform, exponential", row(Law::uniform, Law::exponential)},
            {"both uniform", row(Law::uniform, Law::uniform)},
            {"both Laplace", row(Law::laplace, Law::laplace)}};
}

Json figure2() {
    constexpr Course course{.samples = 25'000, .jump = 10'000, .interval = 200};
    Json figure{{"jump", course.jump}, {"interval", course.interval}, {"theory", figure2_theory()}};
    std::vector<std::string> pipelines;
    for (const Contender &contender : figure2_contenders) {
        figure["labels"].push_back(contender.label);
        pipelines.emplace_back(contender.pipeline);
    }
    figure["curves"] = rows_of(learning_curves(pipelines, course, 1000));
    return figure;
}

} // namespace

int main() {
    try {
        std::cout << Json{{"table1", table1()},
                          {"figure1", figure1()},
                          {"weights", weight_table()},
                          {"figure2", figure2()}}
                  << '\n';
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
