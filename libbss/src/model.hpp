// A fitted model and its report. Complex ones are held in parts; see parts.hpp.
#pragma once

#include "numerics/matrix.hpp"

#include <limits>
#include <memory>

namespace bss {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

struct StageReport {
    std::string name;
    Index iterations = 0;
    bool converged = true;
    double criterion = unknown;
};

struct Report {
    std::string pipeline;
    Index rank = 0;
    Index samples = 0;
    std::string notes;
    std::vector<StageReport> stages;
    // For each component; empty if unknown.
    Vector kurtosis;
    Vector explained_variance;
    Vector interference;
    Matrix<> correlation;

    void add_note(const std::string &line) { notes += (notes.empty() ? "" : "\n") + line; }
};

} // namespace bss

struct bss_model {
    bool is_complex = false;
    bss::Vector mean;
    bss::Matrix<> unmixing;
    bss::Matrix<> mixing;
    std::vector<std::string> names; // empty if unknown
    bss::Report report;

    bss::Index channels() const { return unmixing.cols() / (is_complex ? 2 : 1); }
    bss::Index components() const { return unmixing.rows() / (is_complex ? 2 : 1); }
};

namespace bss {

// The model for given outputs of channels with this covariance: it has their mixing matrix,
// explained variance and correlation. The rows of `unmixing` are linearly independent.
bss_model model_of(bool is_complex, Vector mean, Matrix<> unmixing, const Matrix<> &covariance);

// Orders the components by explained variance, and fixes the sign or phase of each.
void arrange(bss_model &model);

// Where a new model goes; it is NULL until then.
bss_model *&cleared(bss_model **model);

} // namespace bss
