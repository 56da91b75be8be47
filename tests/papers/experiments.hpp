// The experiments of the OFORIA and GWFOE papers. `./run papers` draws them, and a test checks
// them.
#pragma once

#include "common/gwfoe/estimator.hpp"
#include "support/stream.hpp"

namespace bss::papers {

using test::Law;

// The exact moments of a law.
gwfoe::SourceMoments moments_of(Law law);

// ---- Table 1 of the OFORIA paper: entry (i, j) is the power of source j in output i ----

inline constexpr std::array table1_laws{Law::uniform, Law::laplace, Law::gaussian, Law::bimodal};
inline constexpr const char *table1_oforia = "jade | oforia(solver=acdc)";

Matrix<> table1_measured(const std::string &pipeline, Index trials);
Matrix<> table1_theory_of_jade();   // (8)
Matrix<> table1_theory_of_oforia(); // (7)

// ---- Figure 1 of the GWFOE paper ----

// T times the mean squared error of the angle at each weight, for a uniform and a Rayleigh source
// that are turned by 15 degrees and not whitened.
Vector angle_errors(const Vector &weights, Index samples, Index trials);

// T (ISR12 + ISR21) for each pipeline, on the same random mixtures of two sources.
Vector pair_interference(Law first, Law second, const std::vector<std::string> &pipelines,
                         Index samples, Index trials);

// ---- Figure 2 of the GWFOE paper: six uniform sources, a binary one and a sinusoid ----

struct Contender {
    const char *label;
    const char *pipeline;
};

inline constexpr std::array<Contender, 4> figure2_contenders{{
    {"AIJO, exact whitening", "aijo(w=1, memory=1000, update=64)"},
    {"AIJO, the paper's whitener", "aijo(w=1, memory=1000, update=64, whitener=gradient)"},
    {"AJO", "ajo(w=1, memory=1000, update=64, whitener=gradient)"},
    {"EASI", "easi(g=cube, step=0.005, memory=1000, update=64)"},
}};

struct Course {
    Index samples;
    Index jump;     // where the mixing matrix is replaced by another
    Index interval; // between measurements; it divides both
};

// A row for each pipeline: the mean ISR in dB after each interval. A run that has not separated
// counts as 0 dB, since its ISR has no bound and would swamp the mean.
Matrix<> learning_curves(const std::vector<std::string> &pipelines, Course course, Index runs);

// The ISR in dB of a batch fit to as many samples as the window is worth.
double figure2_theory();

} // namespace bss::papers
