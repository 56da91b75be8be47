#include <barrier>
#include <thread>

#include "support/support.hpp"

using namespace bss;
using namespace bss::test;

namespace {

Mixture<> varied(Index n, Index samples, std::uint64_t seed) {
    return mixture({Law::uniform, Law::laplace, Law::exponential, Law::bimodal}, n, samples, seed);
}

double distance(const Model &a, const Model &b) { return row_distance(a.unmixing(), b.unmixing()); }

void jo_and_ijo_agree(void **) {
    for (const Index n : {1, 2, 3, 8, 13, 32}) {
        const auto mixed = varied(n, 10'007, n);
        for (const char *w : {"0.3", "0.5", "sica", "paper", "auto"}) {
            const Model on_samples = fit(text("jo(w=", w, ")"), mixed.x);
            assert_below(distance(on_samples, fit(text("ijo(w=", w, ")"), mixed.x)), 1e-6);
            assert_below(distance(on_samples, fit(text("jacobi(w=", w, ")"), mixed.x)), 1e-6);
            assert_below(worst_isr(on_samples.unmixing() * mixed.mixing), n < 32 ? -17 : -12);
        }
    }
}

void they_agree_on_a_recording(void **) {
    const Matrix<> x = foetal_ecg();
    assert_below(distance(fit("jo(w=0.5)", x), fit("ijo(w=0.5)", x)), 1e-6);
}

// Without overshooting it takes 241 sweeps.
void dependent_sources_converge_in_good_time(void **) {
    assert_below(bss_model_stage_iterations(fit("jacobi", eeglab_data()), 1), 150);
}

void one_half_is_jade_for_two_sources(void **) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const auto mixed = mixture({Law(seed % 2), Law(3 + seed % 5)}, 2, 2000, seed);
        assert_below(distance(fit("jo(w=0.5)", mixed.x), fit("jade", mixed.x)), 1e-10);
    }
}

// The angle by the centroids' definitions in polar form, (5) to (9).
double polar_angle(const Matrix<> &z, double w, double known_beta) {
    Complex xi_gamma, xi_eta;
    double beta = -8;
    for (Index t = 0; t < z.cols(); ++t) {
        const Complex point(z(0, t), z(1, t));
        const double term = std::pow(std::abs(point), 4) / static_cast<double>(z.cols());
        xi_gamma += std::polar(term, 4 * std::arg(point));
        xi_eta += std::polar(term, 2 * std::arg(point));
        beta += term;
    }
    return std::arg(w * (known_beta != 0 ? known_beta : beta) * xi_gamma +
                    (1 - w) * xi_eta * xi_eta) /
           4;
}

void every_named_estimator_follows_its_centroid(void **) {
    const auto mixed = mixture({Law::uniform, Law::exponential}, 2, 500, 3);
    const Model white = fit("whiten", mixed.x);
    const std::vector<std::tuple<const char *, double, double>> cases{
        {"w=aeml", 0, 0},
        {"w=aml", 1.0 / 3, 0},
        {"w=sica", 3.0 / 7, 0},
        {"w=massfoc", 0.5, 0},
        {"w=jade", 0.5, 0},
        {"w=eml", 1, 0},
        {"w=0.81", 0.81, 0},
        {"w=1, kurtosis=positive", 1, 1},
        {"w=1, kurtosis=negative", 1, -1}};
    for (const auto &[options, w, beta] : cases) {
        const double angle = polar_angle(white.transform(mixed.x), w, beta);
        const std::array turn{std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle)};
        assert_below(row_distance(fit(text("jacobi(", options, ")"), mixed.x).unmixing(),
                                  Matrix<>(2, 2, turn.data()) * white.unmixing()),
                     1e-10);
    }
}

void a_weight_for_each_pair_helps_many_sources(void **) {
    double half = 0;
    double fitted = 0;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const auto mixed = varied(8, 10'000, seed);
        half += isr(fit("jacobi(w=0.5)", mixed.x).unmixing() * mixed.mixing) / 10;
        fitted += isr(fit("jacobi", mixed.x).unmixing() * mixed.mixing) / 10;
    }
    assert_below(fitted, half - 0.3);
}

void the_predicted_interference_is_the_measured_one(void **) {
    for (const char *pipeline : {"jacobi", "jacobi(w=aml)", "jacobi(w=0.7)"}) {
        std::array<double, 2> predicted{}, measured{};
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            const auto mixed = mixture({Law::uniform, Law::laplace}, 2, 5000, seed);
            const Model model = fit(pipeline, mixed.x);
            const Matrix<> leaks = interference_matrix(model.unmixing() * mixed.mixing);
            for (Index i = 0; i < 2; ++i) {
                predicted[model.kurtosis()[i] > 0] += model.interference()[i];
                measured[i] += leaks(i, 1 - i);
            }
        }
        assert_near(decibels(predicted[0] / measured[0]), 0, 1.5);
        assert_near(decibels(predicted[1] / measured[1]), 0, 1.5);
    }
}

void a_whole_weight_repeats_a_sample(void **) {
    const auto mixed = varied(5, 3000, 4);
    Vector weights(mixed.x.cols());
    std::vector<Index> repeated;
    for (Index t = 0; t < mixed.x.cols(); ++t) {
        weights[t] = static_cast<double>(t % 3);
        repeated.insert(repeated.end(), t % 3, t);
    }
    const auto x = Matrix<>::from(5, std::ssize(repeated),
                                  [&](Index i, Index t) { return mixed.x(i, repeated[t]); });
    for (const char *stage : {"jo", "ijo"}) {
        assert_below(distance(fit_weighted(stage, view_of(mixed.x), weights), fit(stage, x)), 1e-8);
    }
}

void jacobi_takes_the_driver_that_fits_in_memory(void **) {
    struct Case {
        Index n, samples, budget;
        const char *too_large;
    };
    for (const auto &[n, samples, budget, too_large] :
         {Case{2, 500'000, 3'000'000, "jo"}, Case{20, 60'000, 6'000'000, "jo"},
          Case{48, 3000, 4'000'000, "ijo"}}) {
        const auto mixed = mixture({Law::uniform}, n, samples, 5);
        const Context small(1);
        small.require(bss_context_set_memory(small, budget));
        assert_int_equal(try_fit(too_large, view_of(mixed.x), small).status, BSS_ERROR_MEMORY);
        assert_below(isr(fit("jacobi", mixed.x, small).unmixing() * mixed.mixing), -15);
    }
}

// Two threads that stand for two ranks.
class TwoRanks {
  public:
    std::array<Outcome, 2> fit(const char *pipeline, const std::array<Matrix<>, 2> &shares) {
        std::array<Outcome, 2> outcomes{};
        const auto run = [&](Index rank) {
            Seat seat{*this, rank};
            const Context context(1);
            bss_context_set_collective(context, rank, 2, reduce, broadcast, &seat);
            outcomes[rank] = try_fit(pipeline, view_of(shares[rank]), context);
        };
        std::thread second(run, 1);
        run(0);
        second.join();
        return outcomes;
    }

  private:
    struct Seat {
        TwoRanks &ranks;
        Index rank;

        std::vector<std::byte> exchange(const void *own, std::size_t size) const {
            ranks.offered_[rank] = static_cast<const std::byte *>(own);
            ranks.meeting_.arrive_and_wait();
            std::vector<std::byte> other(ranks.offered_[1 - rank], ranks.offered_[1 - rank] + size);
            ranks.meeting_.arrive_and_wait();
            return other;
        }
    };

    static int32_t reduce(void *user, double *values, int64_t count) {
        const auto other = static_cast<Seat *>(user)->exchange(values, count * sizeof(double));
        std::transform(values, values + count, reinterpret_cast<const double *>(other.data()),
                       values, std::plus());
        return 0;
    }

    static int32_t broadcast(void *user, void *bytes, int64_t count, int64_t root) {
        const Seat &seat = *static_cast<Seat *>(user);
        const auto other = seat.exchange(bytes, count);
        if (seat.rank != root) {
            std::ranges::copy(other, static_cast<std::byte *>(bytes));
        }
        return 0;
    }

    std::barrier<> meeting_{2};
    std::array<const std::byte *, 2> offered_{};
};

void the_drivers_work_across_ranks_and_the_learners_refuse(void **) {
    const Matrix<> x = varied(5, 9000, 7).x;
    const std::array shares{columns(x, 0, 2001), columns(x, 2001, 6999)};
    for (const char *stage : {"jo", "ijo", "jacobi"}) {
        const auto [first, second] = TwoRanks().fit(stage, shares);
        assert_int_equal(first.status, BSS_OK);
        assert_true(identical(first.model.unmixing(), second.model.unmixing()));
        assert_below(distance(first.model, fit(stage, x)), 1e-9);
    }
    for (const char *stage : {"aijo", "ajo", "easi"}) {
        for (const Outcome &outcome : TwoRanks().fit(stage, shares)) {
            assert_int_equal(outcome.status, BSS_ERROR_PIPELINE);
            assert_mentions(outcome.message, "cannot run across ranks");
        }
    }
}

void one_sweep_is_reported_as_unfinished(void **) {
    const Outcome outcome = try_fit("jacobi(max_iter=1)", view_of(varied(6, 2000, 6).x));
    assert_int_equal(outcome.status, BSS_NOT_CONVERGED);
    assert_int_equal(bss_model_stage_iterations(outcome.model, 1), 1);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(jo_and_ijo_agree),
        cmocka_unit_test(they_agree_on_a_recording),
        cmocka_unit_test(dependent_sources_converge_in_good_time),
        cmocka_unit_test(one_half_is_jade_for_two_sources),
        cmocka_unit_test(every_named_estimator_follows_its_centroid),
        cmocka_unit_test(a_weight_for_each_pair_helps_many_sources),
        cmocka_unit_test(the_predicted_interference_is_the_measured_one),
        cmocka_unit_test(a_whole_weight_repeats_a_sample),
        cmocka_unit_test(jacobi_takes_the_driver_that_fits_in_memory),
        cmocka_unit_test(the_drivers_work_across_ranks_and_the_learners_refuse),
        cmocka_unit_test(one_sweep_is_reported_as_unfinished),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
