// Symmetric FastICA (Hyvarinen, 1999), in Novey and Adali's form for non-circular complex sources.
#include "common/stage.hpp"
#include "common/subsample.hpp"
#include "common/unitary.hpp"
#include "iterative/fixed_point.hpp"
#include "iterative/fobi.hpp"

namespace bss {
namespace {

constexpr Index most_escapes = 3;
constexpr Index revisits = 2;
constexpr Index many_rows = 16; // among which the plain iteration wanders for long
constexpr double momentum = 0.6;
constexpr double doubtful = 0.05; // as a predicted interference

// How far the search takes a row.
struct Patience {
    Lost lost;
    Index steps;
    double turn;         // it is at rest below this squared angle, if that is within its error too
    double interference; // it has found a source below this
};
constexpr Patience on_a_subsample{Lost::hesitates, 16, 0.02, 0.1};
constexpr Patience on_all_samples{Lost::jumps, 24, 0.001, 0.005};
constexpr Patience for_weak_sources{Lost::jumps, 150, 2e-4, 0.005};
constexpr Patience for_flat_sources{Lost::seeks_flat, 150, 1e-4, doubtful};

template <class S> class FastIca {
  public:
    explicit FastIca(Job &job)
        : job_(job), own_start_(finds_own_start(job)), at_(starting_rotation<S>(job)),
          contrast_(job.word("fun") == "logcosh" ? Contrast::logcosh
                    : job.word("fun") == "exp"   ? Contrast::exp
                                                 : Contrast::cube),
          max_iter_(job.integer("max_iter")) {}

    void run() {
        bool converged = false;
        if (job_.word("tol") == "rough") {
            converged = search(max_iter_) || at_.iterations < max_iter_;
        } else {
            const bool found = own_start_ && search(max_iter_ - 1);
            converged = polish(job_.real("tol"), found);
        }
        job_.apply(at_.b);
        job_.report(at_.iterations, converged, at_.criterion());
        job_.predict(at_.interference);
    }

  private:
    // Finds each source to within the statistical error of the smallest subsample that shows it.
    // Says whether all were found.
    bool search(Index limit) {
        RowList missing = at_.all_rows();
        const auto n = static_cast<double>(missing.size());
        // A third of the samples is the largest subsample, and worth having even if it is short.
        const double third = std::floor(job_.state().effective_samples / 3);
        double wanted = std::max(2000.0, std::clamp(third, 60 * n, 100 * n));
        for (Index stride = 0; stride != 1 && at_.iterations < limit;) {
            stride = stride_for(job_, wanted);
            const ContrastProbe<S> probe(job_, contrast_, stride);
            missing = climb(probe, missing, limit);
            const auto lost = static_cast<double>(count_lost(missing));
            if (stride == 1 &&
                job_.agree(probe.samples() < std::max({5000.0, 250 * n, 3 * lost * lost}))) {
                revisit_doubtful_rows(probe, missing, limit);
            }
            if (job_.agree(missing.size() < 2)) {
                return true;
            }
            wanted = 3 * probe.samples();
        }
        return false;
    }

    // With few samples, the contrast of weak sources has false peaks and long plateaus. A few rows
    // are cheap to start afresh; many need a long walk.
    void revisit_doubtful_rows(const ContrastProbe<S> &probe, const RowList &missing, Index limit) {
        RowList rows = at_.all_rows();
        FixedPoint<S> best = at_;
        bool has_walked = false;
        for (Index visit = 0; visit < revisits && at_.iterations < limit; ++visit) {
            std::erase_if(rows, [&](Index row) { return best.interference[row] < doubtful; });
            if (job_.agree(rows.size() < 2)) {
                break;
            }
            best.iterations = at_.iterations;
            at_ = best;
            if (job_.agree(std::ssize(rows) < many_rows)) {
                at_.shuffle(rows);
                climb(probe, rows, limit);
            } else if (visit == 0 && job_.agree(count_lost(rows) >= many_rows) &&
                       job_.agree(probe.is_mostly_flat(at_.picked(rows)))) {
                settle(probe, rows, limit, for_flat_sources);
                climb(probe, rows, limit);
            } else if (!has_walked) {
                has_walked = true;
                settle(probe, missing, limit, for_weak_sources);
            }
            if (job_.agree(at_.criterion() > best.criterion())) {
                best = at_;
            }
        }
        best.iterations = at_.iterations;
        at_ = std::move(best);
    }

    // Settles these rows, and moves them off saddles. Returns those that have not found a source.
    RowList climb(const ContrastProbe<S> &probe, const RowList &rows, Index limit) {
        const Patience patience = probe.stride() == 1 ? on_all_samples : on_a_subsample;
        RowList moving = rows;
        for (Index round = 0; round < most_escapes && at_.iterations < limit; ++round) {
            moving = settle(probe, std::move(moving), limit, patience);
            const RowList turned = at_.escape_saddles(probe, rows);
            if (job_.agree(turned.empty())) {
                break;
            }
            moving.insert(moving.end(), turned.begin(), turned.end());
            std::ranges::sort(moving);
            moving.erase(std::unique(moving.begin(), moving.end()), moving.end());
        }
        return moving;
    }

    // Iterates on these rows, and sets aside each that has come to rest on a source. Returns the
    // others, once they are at rest too or the subsample has little more to give.
    RowList settle(const ContrastProbe<S> &probe, RowList rows, Index limit, Patience patience) {
        const auto at_rest = [&](Index row) {
            return 2 * at_.changes[row] < std::min(at_.interference[row] / 2, patience.turn) + 1e-9;
        };
        const auto found = [&](Index row) {
            return at_.interference[row] < patience.interference && at_rest(row);
        };
        for (Index steps = 1; steps <= patience.steps && at_.iterations < limit; ++steps) {
            const double before = at_.criterion();
            at_.step(probe, rows, patience.lost);
            if (steps > 1) {
                std::erase_if(rows, found);
            }
            const bool stalled = probe.stride() > 1 && steps > 3 &&
                                 at_.criterion() < 1.03 * before && count_lost(rows) > 0;
            if (job_.agree(rows.size() < 2 || std::ranges::all_of(rows, at_rest) || stalled)) {
                break;
            }
        }
        return rows;
    }

    Index count_lost(const RowList &rows) const {
        return std::ranges::count_if(rows,
                                     [this](Index row) { return at_.interference[row] == 1; });
    }

    bool polish(double tolerance, bool found) {
        const RowList rows = at_.all_rows();
        // A step on a middling subsample saves one on all the samples.
        const Index stride = std::min<Index>(
            7, stride_for(job_, 400 * static_cast<double>(std::max<Index>(20, std::ssize(rows)))));
        if (found && stride > 1 && at_.iterations + 1 < max_iter_) {
            at_.step(ContrastProbe<S>(job_, contrast_, stride), rows, Lost::jumps);
        }
        const ContrastProbe<S> probe(job_, contrast_, 1);
        Index escapes = found || is_textbook(job_) ? most_escapes : 0;
        Matrix<S> drift(at_.b.rows(), at_.b.rows());
        for (Index steps = 0; at_.iterations < max_iter_; ++steps) {
            const Matrix<S> rotation = at_.step(probe, rows, Lost::jumps);
            if (!job_.agree(std::ranges::max(at_.changes) < tolerance)) {
                if (own_start_ && steps >= 2 && !at_.break_cycle(rotation, rows)) {
                    coast(drift, rotation);
                }
            } else if (escapes++ == most_escapes ||
                       job_.agree(at_.escape_saddles(probe, rows).empty())) {
                return true;
            }
        }
        return false;
    }

    // Where the sources are not quite independent, the iteration creeps or swings. Carrying on the
    // recent steps cures the one and going half-way back the other; neither moves a fixed point.
    void coast(Matrix<S> &drift, const Matrix<S> &rotation) {
        const Matrix<S> turn = 0.5 * (rotation - adjoint(rotation));
        const double agreement = dot(turn, drift);
        const bool swings = agreement < -0.5 * dot(turn, turn);
        const bool is_steady = max_abs(drift) < 0.3 && dot(drift, drift) < 25 * dot(turn, turn);
        drift *= agreement > 0 && is_steady ? momentum : 0;
        at_.b = rotation_by(swings ? -0.5 * turn : drift) * at_.b;
        drift += turn;
    }

    Job &job_;
    bool own_start_;
    FixedPoint<S> at_;
    Contrast contrast_;
    Index max_iter_;
};

template <class S> void run(Job &job) { FastIca<S>(job).run(); }

constexpr std::array options{
    word_option("fun", "logcosh", "logcosh exp cube",
                "the contrast: logcosh suits most sources, exp very spiky ones, cube flat ones"),
    real_option("tol", "1e-4", {1e-12, 1, "rough"},
                "stop when 1 - |cos| of every output's step is below this; 'rough' stops on the "
                "smallest subsample that shows each source, as a start for a later stage"),
    max_iter_option("1000"),
    start_option,
};

const Stage fastica({
    .name = "fastica",
    .help = "Symmetric FastICA: a fixed-point search for the least Gaussian rotation",
    .needs = BSS_WHITE,
    .provides = BSS_SEPARATED,
    .preserves = BSS_WHITE,
    .options = options,
    .run = run<double>,
    .run_complex = run<Complex>,
});

} // namespace
} // namespace bss
