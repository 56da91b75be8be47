// Jacobi optimisation with the GWFOE: on the samples (JO), on their moments (IJO), or on whichever
// is cheaper.
#include "gwfoe/cost.hpp"
#include "gwfoe/signals.hpp"

namespace bss::gwfoe {
namespace {

// The first separation only has to give the sources' moments.
constexpr double rough_tolerance = 1e-2;

// Independent sources are found within the usual number of sweeps. Dependent ones, as in EEG, creep
// towards the solution, and get there several times sooner if small turns overshoot.
constexpr Index usual_sweeps = 20;
constexpr double small_angle = 0.1;
constexpr double overshoot = 1.65;

// A weight for each pair, from the sums of add_source_moments.
Matrix<> fitted_weights(const Job &job, const Sums &sums) {
    const Index n = job.components();
    const Matrix<> means = sums.means(0, n, sums_per_source);
    const auto source = [&](Index i) {
        return SourceMoments{means(i, 0), means(i, 1), means(i, 2)};
    };
    const auto weight = job.word("w") == "paper" ? paper_weight : auto_weight;
    return Matrix<>::from(n, n, [&](Index p, Index q) { return weight(source(p), source(q)); });
}

template <class Signals> void separate(Job &job, Signals &signals) {
    const Index n = job.components();
    const Index most_sweeps = job.integer("max_iter");
    const Estimator estimator = chosen_estimator(job);
    Tournament tournament(n, n);
    auto rotation = Matrix<>::identity(n);
    auto weights = Matrix<>::from(n, n, [&](Index, Index) { return estimator.w; });
    Index sweeps = 0;
    const auto angle = [&](const Pair &pair, const PairMoments &moments) {
        const double theta = Estimator{weights(pair.p, pair.q), estimator.sign}.angle(moments);
        return sweeps > usual_sweeps && std::abs(theta) < small_angle ? overshoot * theta : theta;
    };
    const auto sweep_until = [&](double tolerance) {
        while (sweeps < most_sweeps) {
            job.progress(static_cast<double>(sweeps++) / most_sweeps);
            // A lone pair is solved in closed form.
            if (job.agree(tournament.sweep(signals, angle, rotation) <= tolerance || n <= 2)) {
                return true;
            }
        }
        return false;
    };

    // Weights are fitted once: refitting them as the outputs turn can keep them turning for ever.
    const bool fits_weights = job.word("w") == "auto" || job.word("w") == "paper";
    if (fits_weights && sweep_until(rough_tolerance)) {
        weights = fitted_weights(job, signals.source_moments(rotation));
        if (n == 2 && job.word("w") == "paper") {
            job.note(text("w=paper chose a weight of ", std::round(1e4 * weights(0, 1)) / 1e4));
        }
    }
    const bool converged = sweep_until(job.real("tol"));

    job.apply(rotation);
    job.report(sweeps, converged);
    job.predict(fits_weights ? interference_at_auto_weight : interference_at(estimator.w));
}

void run_jo(Job &job) {
    TurningSamples samples(job);
    separate(job, samples);
}

void run_ijo(Job &job) {
    TurningMoments moments(job);
    separate(job, moments);
}

void run_jacobi(Job &job) { (job.agree(prefers_moments(job.state())) ? run_ijo : run_jo)(job); }

constexpr std::array options{
    real_option("w", "auto", {0, 1, "auto paper aeml aml sica massfoc jade eml"},
                "the weight of the GWFOE, or the name of the estimator that it gives; auto and "
                "paper fit one to each pair, with and without allowing for whitening"),
    kurtosis_option,
    real_option("tol", "1e-6", {0, 1}, "stop after a sweep with no larger angle, in radians"),
    max_iter_option("500"),
};

constexpr StageTable driver(const char *name, const char *help, Index traits, void (*run)(Job &)) {
    return {.name = name,
            .help = help,
            .needs = BSS_WHITE,
            .provides = BSS_SEPARATED,
            .preserves = BSS_WHITE,
            .traits = traits,
            .options = options,
            .run = run};
}

const Stage jo(driver("jo", "Turns pairs of outputs by the GWFOE, working on the samples",
                      BSS_TRAIT_WORKING_COPY, run_jo));
const Stage ijo(driver("ijo",
                       "Turns pairs of outputs by the GWFOE, working on their fourth moments", 0,
                       run_ijo));
const Stage jacobi(driver("jacobi", "Runs jo or ijo, whichever is cheaper", 0, run_jacobi));

} // namespace
} // namespace bss::gwfoe
