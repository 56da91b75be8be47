// The pass engine as a stage sees it, from memory and from callbacks.
#include <numeric>

#include "common/stage.hpp"
#include "support/blocks.hpp"

using namespace bss;
using namespace bss::test;

namespace {

// What the probe does, and what it found: the sum of w[t] y_0[t] y_1[t - lag], and the weight seen.
struct Probe {
    Index lag = 0;
    Index subsample = 1;
    Vector taps = {};
    bool in_floats = false;
    Index flags = 0;
    double sum = 0;
    double weight = 0;
} probe;

template <class Real> void measure(Job &job) {
    const Pass pass{
        .sums = 1, .flags = probe.flags, .history = probe.lag, .subsample = probe.subsample};
    const Sums sums = job.pass<Real>(pass, [](const Tile<Real> &tile, double *sum) {
        for (Index t = 0; t < tile.length; ++t) {
            *sum += std::min(tile.weights[t], tile.weights[t - probe.lag]) * tile.y[0][t] *
                    tile.y[1][t - probe.lag];
        }
    });
    probe.sum = sums.totals[0];
    probe.weight = sums.weight;
}

const Stage stage({
    .name = "probe",
    .help = "Runs one pass",
    .run =
        [](Job &job) {
            if (!probe.taps.empty()) {
                job.filter(probe.taps);
            }
            (probe.in_floats ? measure<float> : measure<double>)(job);
        },
});

constexpr Index samples = 300'000; // more than a callback source holds at once
constexpr Index segment_length = 70'000;

std::pair<double, double> expected(const Matrix<> &x, const Vector &weights) {
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double scale =
        static_cast<double>(std::ranges::count_if(weights, [](double w) { return w > 0; })) / total;
    std::array<double, 2> mean{};
    for (Index t = 0; t < samples; ++t) {
        for (Index i = 0; i < 2 && weights[t] > 0; ++i) {
            mean[i] += weights[t] * x(i, t) / total;
        }
    }
    const Vector taps = probe.taps.empty() ? Vector{1} : probe.taps;
    const auto y = [&](Index i, Index t) {
        double sum = 0;
        for (Index k = 0; k < std::ssize(taps); ++k) {
            sum += taps[k] * (x(i, t - k) - mean[i]);
        }
        return sum;
    };
    double sum = 0;
    double weight = 0;
    for (Index t = 0, run = 0, number = 0; t<samples; number += weights[t++]> 0) {
        run = weights[t] == 0 ? 0 : t % segment_length == 0 ? 1 : run + 1;
        if (run >= std::ssize(taps) && number / BSS_TILE_MULTIPLE % probe.subsample == 0) {
            weight += scale * weights[t];
            if (run >= std::ssize(taps) + probe.lag) {
                sum += scale * std::min(weights[t], weights[t - probe.lag]) * y(0, t) *
                       y(1, t - probe.lag);
            }
        }
    }
    return {sum, weight};
}

void passes_match_a_plain_loop(void **) {
    const Context context(3);
    context.require(bss_register_plugin(context, bss_plugin_v1()));
    Matrix<> x = mixture({Law::exponential}, 3, samples, 1).x;
    Random random(2);
    Vector weights(samples, 1);
    for (Index t = 1000; t < 200'000; ++t) {
        weights[t] = random.unit() < 0.01 || t / 1000 == 50 ? 0
                     : t < 100'000                          ? 1
                                                            : 3 * random.unit();
        x(1, t) = weights[t] > 0 ? x(1, t) : NAN;
    }
    std::vector<bss_view> segments;
    std::vector<bss_view> their_weights;
    for (Index first = 0; first < samples; first += segment_length) {
        const Index count = std::min(segment_length, samples - first);
        segments.push_back({x.data() + first, BSS_F64, 3, count, samples, 1});
        their_weights.push_back(bss_planar(&weights[first], BSS_F64, 1, count));
    }
    const Matrix<> by_sample = adjoint(x);

    const Vector taps{1, -0.7, 0.2};
    for (const Probe &setting :
         {Probe{}, Probe{.lag = 5}, Probe{.lag = 700, .taps = taps}, Probe{.subsample = 7},
          Probe{.subsample = 3, .taps = taps, .in_floats = true},
          Probe{.subsample = 900, .in_floats = true, .flags = BSS_PASS_REVISIT},
          Probe{.taps = taps, .flags = BSS_PASS_IN_PLACE}}) {
        probe = setting;
        const auto [sum, weight] = expected(x, weights);
        const double tolerance = (probe.in_floats ? 1e-6 : 1e-11) * weight;
        context.require(attempt(context, [&](bss_model **model) {
                            return bss_fit_segments(context, "probe", segments.data(),
                                                    their_weights.data(), std::ssize(segments),
                                                    nullptr, nullptr, model);
                        }).status);
        assert_near(probe.sum, sum, tolerance);
        assert_near(probe.weight, weight, tolerance);

        const double from_memory = probe.sum;
        for (Blocks blocks : {Blocks{view_of(x), segment_length, &weights, segment_length},
                              Blocks{bss_interleaved(by_sample.data(), BSS_F64, 3, samples), 35,
                                     &weights, segment_length}}) {
            context.require(blocks.fit("probe", context).status);
            assert_true(probe.sum == from_memory);
        }
    }
}

void jade_with_oforia_reads_a_source_four_times(void **) {
    const Matrix<> x = mixture({Law::uniform, Law::laplace}, 4, samples, 3).x;
    Blocks blocks{view_of(x), 1000};
    assert_true(identical(blocks.fit("jade | oforia").model.unmixing(),
                          fit("jade | oforia", x).unmixing()));
    assert_int_equal(blocks.rewinds, 4);
}

void faults_of_a_source_are_reported(void **) {
    Matrix<> x = mixture({Law::uniform}, 4, samples, 4).x;
    const Outcome broken = Blocks{.x = view_of(x), .length = 1000, .fail_at = 450}.fit("jade");
    assert_int_equal(broken.status, BSS_ERROR_IO);
    assert_mentions(broken.message, "at sample 149000");

    for (const Index change : {-500, 500}) {
        Blocks blocks{{x.data(), BSS_F64, 4, samples - 1000, samples, 1}, 777};
        static Index step;
        step = change;
        const auto resize = [](void *user) {
            static_cast<Blocks *>(user)->x.cols += step;
            step = static_cast<Blocks *>(user)->rewinds > 0 ? 0 : step;
            return Blocks::rewind(user);
        };
        const Context context;
        const Outcome outcome = attempt(context, [&](bss_model **model) {
            return bss_fit_source(context, "jade", Blocks::read, resize, &blocks, nullptr, nullptr,
                                  model);
        });
        assert_mentions(outcome.message, "another number of samples");
    }

    x(2, 250'123) = INFINITY;
    assert_mentions((Blocks{view_of(x), 999}.fit("jade").message),
                    "channel 2 is infinite at sample 250123");
    assert_mentions((Blocks{bss_planar(x.data(), BSS_F64, 4, 0), 10}.fit("jade").message),
                    "no samples");
    assert_mentions((Blocks{bss_planar(x.data(), BSS_F64, 9, 4), 10}.fit("jade").message),
                    "transpose");
}

void a_weight_counts_as_repeats(void **) {
    const Matrix<> x = mixture({Law::uniform, Law::exponential}, 4, 3000, 5).x;
    Vector weights(3000, 1e-3);
    std::fill_n(weights.begin(), 1000, 2e-3);
    const Model weighted = fit_weighted("jade", view_of(x), weights);
    const Model repeated =
        fit("jade", Matrix<>::from(4, 4000, [&](Index i, Index t) { return x(i, t % 3000); }));
    assert_below(max_abs(weighted.unmixing() - repeated.unmixing()), 1e-6);
    assert_below(max_abs(weighted.mean() - repeated.mean()), 1e-12);

    const Context context;
    const bss_view view = view_of(x);
    const bss_view row = view_of(weights);
    const auto refusal = [&](double weight) {
        weights[17] = weight;
        return attempt(context,
                       [&](bss_model **model) {
                           return bss_fit_weighted(context, "jade", &view, &row, model);
                       })
            .message;
    };
    assert_mentions(refusal(-1), "weight of sample 17");
    assert_mentions(refusal(1e6), "so uneven that they count as 1");
}

void the_callback_sees_each_stage_and_can_cancel(void **) {
    const Matrix<> x = mixture({Law::uniform}, 4, 5000, 6).x;
    const Context context;
    static std::string seen;
    const auto watch = [](void *stop_at, const char *name, double fraction) -> std::int32_t {
        assert_true(fraction >= 0 && fraction <= 1);
        seen += seen.ends_with(name) ? "" : text(" ", name);
        return std::string_view(static_cast<const char *>(stop_at)) == name;
    };
    std::string stop_at = "jade";
    context.require(bss_context_set_progress(context, watch, stop_at.data()));
    assert_int_equal(try_fit("jade | oforia", view_of(x), context).status, BSS_ERROR_CANCELLED);
    assert_string_equal(seen.c_str(), " mean whiten cumulants jade");
    fit("whiten", x, context);
}

void a_small_budget_changes_nothing_or_is_refused(void **) {
    const Matrix<> x = mixture({Law::uniform, Law::laplace}, 8, 100'000, 7).x;
    const Context context(5);
    context.require(bss_context_set_memory(context, 400'000));
    assert_true(identical(fit("jade", x, context).unmixing(), fit("jade", x).unmixing()));
    assert_below(row_distance(fit("fastica", x, context).unmixing(), fit("fastica", x).unmixing()),
                 1e-3);
    const Outcome refused = try_fit("jo", view_of(x), context);
    assert_int_equal(refused.status, BSS_ERROR_MEMORY);
    assert_mentions(refused.message, "400 kB");
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(passes_match_a_plain_loop),
        cmocka_unit_test(jade_with_oforia_reads_a_source_four_times),
        cmocka_unit_test(faults_of_a_source_are_reported),
        cmocka_unit_test(a_weight_counts_as_repeats),
        cmocka_unit_test(the_callback_sees_each_stage_and_can_cancel),
        cmocka_unit_test(a_small_budget_changes_nothing_or_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
