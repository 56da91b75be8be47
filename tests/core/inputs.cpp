// Awkward and bad arrays, and the invariances of a fit, for every pipeline.
#include <numbers>

#include "support/layout.hpp"

using namespace bss;
using namespace bss::test;

namespace {

struct Method {
    const char *pipeline;
    const char *once; // the same with an iteration limit of 1, if it has a limit
    bool uses_time = false;
    bool favours_the_end = false; // as a learner with a short memory does
};

constexpr Method methods[] = {
    {"auto", "fastica | score(max_iter=1)"},
    {"jade", "jade(max_iter=1)"},
    {"jade(solver=lbfgs) | oforia", "jade(solver=lbfgs, max_iter=1) | oforia"},
    {"jade | oforia(solver=acdc)", "jade(max_iter=1) | oforia(solver=acdc)"},
    {"cumulants | acdc", "acdc(max_iter=1)"},
    {"jo", "jo(max_iter=1)"},
    {"ijo", "ijo(max_iter=1)"},
    {"jacobi", "jacobi(max_iter=1)"},
    {"aijo", nullptr},
    {"ajo", nullptr, false, true},
    {"easi", nullptr, false, true},
    {"fastica", "fastica(max_iter=1)"},
    {"picard", "picard(max_iter=1)"},
    {"innovations | auto", "innovations | fastica(max_iter=1)", true},
    {"sobi", "lagged | jade(max_iter=1)", true},
    {"blocks | acdc", "blocks | jade(max_iter=1)", true},
};

constexpr Index length = 20'000;

// Eight Laplace and uniform sources. Methods that use time get them coloured and swelling, each its
// own way.
const Mixture<> &standard(const Method &method) {
    static const Mixture<> white = mixture({Law::laplace, Law::uniform}, 8, length, 11);
    static const Mixture<> coloured = [] {
        Mixture<> mixed = white;
        for (Index i = 0; i < 8; ++i) {
            const double pole = 0.2 * (static_cast<double>(i) - 3.5);
            double state = 0;
            for (Index t = 0; t < length; ++t) {
                const double swell = t * 8 / length == i ? 3 : 1;
                state = pole * state + swell * white.sources(i, t);
                mixed.sources(i, t) = state * std::sqrt((1 - square(pole)) / 2);
            }
        }
        mixed.x = mixed.mixing * mixed.sources;
        return mixed;
    }();
    return method.uses_time ? coloured : white;
}

// What each case needs of its method.
struct Case {
    const Method &method;
    const Matrix<> &x = standard(method).x;
    const Matrix<> &mixing = standard(method).mixing;

    explicit Case(void **state) : method(*static_cast<const Method *>(*state)) {}

    Model fit(const bss_view &view) const { return test::fit(method.pipeline, view); }
    Model fit(const Matrix<> &samples) const { return fit(view_of(samples)); }
    std::string refusal(const Matrix<> &samples) const {
        const Outcome outcome = try_fit(method.pipeline, view_of(samples));
        assert_int_equal(outcome.status, BSS_ERROR_DATA);
        return outcome.message;
    }

    // `a` mixes the sources into the channels that the model was fitted on.
    void same_sources(const Model &model, const Matrix<> &a, double tolerance) const {
        assert_below(row_distance(model.unmixing() * a, fit(x).unmixing() * mixing), tolerance);
    }
};

template <class Change> Matrix<> changed(const Matrix<> &m, Change change) {
    return Matrix<>::from(m.rows(), m.cols(), [&](Index i, Index t) { return change(m(i, t)); });
}

Matrix<> rounded(const Matrix<> &m, double step) {
    return changed(m, [&](double value) { return step * std::round(value / step); });
}

// Rounding moves a fit's steps a little, and another basis starts it elsewhere; either way it stops
// well within its statistical error, which is about 0.01 here.
constexpr double same_path = 1e-3;
constexpr double same_optimum = 1e-2;

void units_and_offsets_do_not_matter(void **state) {
    const Case c(state);
    assert_below(worst_isr(c.fit(c.x).unmixing() * c.mixing), -18);
    for (const double unit : {1e-15, 1e-12, 1e12}) {
        c.same_sources(c.fit(unit * c.x), unit * c.mixing, same_path);
        c.same_sources(c.fit(Array<float>(unit * c.x, Layout::planar).view()), unit * c.mixing,
                       same_path);
    }
    const Vector units{1e-5, 1e-5, 1e-5, 1e-5, 1e-13, 1e-13, 1e-13, 1e-13};
    c.same_sources(c.fit(scale_rows(units, c.x)), scale_rows(units, c.mixing), same_path);
    c.same_sources(c.fit(changed(c.x, [](double v) { return v + 3e8; })), c.mixing, same_path);
    const Array<float> offset(changed(c.x, [](double v) { return v + 3e4; }), Layout::planar);
    c.same_sources(c.fit(offset.view()), c.mixing, same_optimum);
}

void mixing_and_order_do_not_matter(void **state) {
    const Case c(state);
    Random random(5);
    for (int trial = 0; trial < 3; ++trial) {
        const Matrix<> remix = random.gaussian(8, 8);
        c.same_sources(c.fit(remix * c.x), remix * c.mixing, same_optimum);
    }
    if (!c.method.uses_time && !c.method.favours_the_end) {
        c.same_sources(c.fit(Matrix<>::from(
                           8, length, [&](Index i, Index t) { return c.x(i, t * 7919 % length); })),
                       c.mixing, same_optimum);
    }
}

void a_redundant_channel_is_found_and_named(void **state) {
    const Case c(state);
    const auto with_ninth = [&](const Vector &shares, double offset, const char *cause) {
        const auto spread =
            Matrix<>::from(9, 8, [&](Index i, Index j) { return i == 8 ? shares[j] : i == j; });
        Matrix<> x = spread * c.x;
        std::for_each(x.row(8), x.row(9), [&](double &value) { value += offset; });
        Model model = c.fit(x);
        assert_true(model.components() == 8 && bss_model_rank(model) == 8);
        assert_mentions(bss_model_notes(model), cause);
        c.same_sources(model, spread * c.mixing, same_optimum);
        return model;
    };
    for (const double constant : {0.0, 3.7}) {
        const Model model = with_ninth(Vector(8), constant, "channel 9 is flat");
        assert_true(model.mean()(8, 0) == constant &&
                    max_abs(columns(adjoint(model.mixing()), 8, 1)) == 0);
    }
    with_ninth({0, 0, 1, 0, 0, 0, 0, 0}, 0, "channels 3, 9 are linearly dependent: one is a copy");
    with_ninth({1 / 3.0, 1 / 3.0, 0, 0, 1 / 3.0, 0, 0, 0}, 0,
               "channels 1, 2, 5, 9 are linearly dependent");
}

void rounding_does_not_hide_a_lost_rank(void **state) {
    const Case c(state);
    const Context context;
    const Matrix<> nine = Random(6).gaussian(9, 8) * standard(c.method).sources;
    const auto referenced = [&]<class Real>(Real common) {
        return Matrix<>::from(9, length, [&](Index i, Index t) {
            Real sum = 0;
            for (Index k = 0; k < 9; ++k) {
                sum += static_cast<Real>(nine(k, t)) + common;
            }
            return (static_cast<Real>(nine(i, t)) + common) - sum / 9;
        });
    };
    for (const Matrix<> &x : {referenced(0.0), referenced(0.0F), referenced(500.0F)}) {
        assert_int_equal(c.fit(x).components(), 8);
    }
    const Matrix<> coarse = rounded(referenced(0.0), 0.01);
    assert_int_equal(fit(text("whiten(step=0.01) | ", c.method.pipeline), coarse).components(), 8);
    const Vector steps(9, 0.01);
    const bss_view views[] = {view_of(coarse), view_of(steps)};
    assert_int_equal(attempt(context,
                             [&](bss_model **model) {
                                 return bss_fit_segments(context, c.method.pipeline, views, nullptr,
                                                         1, views + 1, nullptr, model);
                             })
                         .model.components(),
                     8);

    const Model first = c.fit(c.x);
    const Array<float> cleaned(c.x, Layout::interleaved);
    const bss_view x = view_of(c.x);
    const Index unwanted[] = {0, 3, 4};
    context.require(bss_remove(context, first, &x, unwanted, 3, &cleaned.buffer()));
    assert_int_equal(c.fit(cleaned.view()).components(), 5);
    assert_int_equal(
        c.fit(Array<std::int16_t>(rounded(500 * cleaned.values(), 1), Layout::planar).view())
            .components(),
        5);
    assert_mentions(
        try_fit(text("whiten(components=6) | ", c.method.pipeline), cleaned.view()).message,
        "rank of the data is 5");
    assert_int_equal(fit(text("whiten(components=2) | ", c.method.pipeline), c.x).components(), 2);
}

void many_floats_are_as_accurate_as_doubles(void **state) {
    const Case c(state);
    const Matrix<> a = columns(c.mixing.top(3), 0, 3);
    // The sources, stretched to a hundred times their length by repeating each eighth of them.
    const Matrix<> three = a * standard(c.method).sources.top(3);
    constexpr Index eighth = length / 8;
    const auto x = Matrix<>::from(3, 100 * length, [&](Index i, Index t) {
        return three(i, t / (100 * eighth) * eighth + t % eighth);
    });
    const Array<float> single(x, Layout::interleaved);
    assert_below(row_distance(c.fit(single.view()).unmixing() * a, c.fit(x).unmixing() * a),
                 same_path);
}

void masked_samples_are_as_if_deleted(void **state) {
    const Case c(state);
    const Context context;
    Random random(7);
    Matrix<> x = c.x;
    Vector weights(length, 1);
    std::vector<bss_view> segments{{c.x.data(), BSS_F64, 8, 0, length, 1}};
    std::vector<Index> kept;
    for (Index t = 0; t < length; ++t) {
        if (random.unit() < 0.05) {
            weights[t] = 0;
            x(t % 8, t) = t % 3 == 0 ? 1e300 : NAN;
            segments.push_back({c.x.data() + t + 1, BSS_F64, 8, 0, length, 1});
        } else {
            ++segments.back().cols;
            kept.push_back(t);
        }
    }
    const Outcome masked = attempt(context, [&](bss_model **model) {
        const bss_view views[] = {view_of(x), view_of(weights)};
        return bss_fit_weighted(context, c.method.pipeline, views, views + 1, model);
    });
    const Outcome cut = attempt(context, [&](bss_model **model) {
        return bss_fit_segments(context, c.method.pipeline, segments.data(), nullptr,
                                std::ssize(segments), nullptr, nullptr, model);
    });
    assert_true(masked.status == BSS_OK &&
                identical(masked.model.unmixing(), cut.model.unmixing()));
    if (!c.method.uses_time) {
        const Model deleted = c.fit(
            Matrix<>::from(8, std::ssize(kept), [&](Index i, Index t) { return x(i, kept[t]); }));
        assert_true(identical(masked.model.unmixing(), deleted.unmixing()));
    }
}

void an_outlier_gives_a_finite_result(void **state) {
    const Case c(state);
    for (const Index rows : {1, 8}) {
        Matrix<> x = c.x;
        for (Index i = 0; i < rows; ++i) {
            x(i, 4321) *= 1e6;
        }
        const Outcome outcome = try_fit(c.method.pipeline, view_of(x));
        assert_true(outcome.status >= 0 && all_finite(outcome.model.unmixing().reals()));
    }
}

void gaussian_sources_are_reported_as_not_separable(void **state) {
    const Case c(state);
    const Outcome outcome =
        try_fit(c.method.pipeline, view_of(mixture({Law::gaussian}, 8, length, 8).x));
    assert_true(outcome.status >= 0 && all_finite(outcome.model.unmixing().reals()));
    assert_mentions(bss_model_notes(outcome.model),
                    "components 1, 2, 3, 4, 5, 6, 7, 8 are not separable");
}

void hard_pairs_are_separated(void **state) {
    const Case c(state);
    const auto diagonal = Matrix<>::from(
        2, 2, [](Index i, Index j) { return (i * j == 1 ? -1 : 1) / std::numbers::sqrt2; });
    assert_below(
        worst_isr(c.fit(diagonal * standard(c.method).sources.top(2)).unmixing() * diagonal), -20);
    if (!c.method.uses_time) {
        // Binary sources, like ones, and kurtoses of -1.2 and 1.2.
        for (const std::vector<Law> &laws : {std::vector{Law::binary},
                                             {Law::uniform},
                                             {Law::laplace},
                                             {Law::uniform, Law::logistic}}) {
            assert_below(worst_isr(c.fit(diagonal * Random(9).sources(laws, 2, length)).unmixing() *
                                   diagonal),
                         -25);
        }
        const Mixture<> binary = mixture({Law::binary}, 8, length, 10);
        assert_below(worst_isr(c.fit(binary.x).unmixing() * binary.mixing), -30);
    }
}

void too_little_or_bad_data_names_its_cause(void **state) {
    const Case c(state);
    assert_int_equal(c.fit(c.x.top(1)).components(), 1);
    assert_mentions(c.refusal(Matrix<>(8, 0)), "no samples");
    assert_mentions(c.refusal(Matrix<>::from(8, 500, [&](Index i, Index) { return c.x(i, 0); })),
                    "identical");
    assert_mentions(c.refusal(columns(c.x, 0, 8)), "more samples than channels");
    assert_mentions(c.refusal(adjoint(c.x)), "transpose");
    Matrix<> x = c.x;
    x(5, 12345) = -INFINITY;
    assert_mentions(c.refusal(x), "channel 5 is infinite at sample 12345");
    x(3, 0) = NAN;
    assert_mentions(c.refusal(x), "channel 3 is NaN at sample 0");
    assert_mentions(c.refusal(1e200 * c.x), "too large");
}

void one_iteration_gives_a_usable_result(void **state) {
    const Case c(state);
    if (c.method.once == nullptr) {
        skip();
    }
    const Outcome outcome = try_fit(c.method.once, view_of(c.x));
    assert_int_equal(outcome.status, BSS_NOT_CONVERGED);
    assert_mentions(outcome.message, "did not converge in 1 iteration");
    assert_true(all_finite(outcome.model.unmixing().reals()));
    Index stage = 0;
    while (bss_model_stage_converged(outcome.model, stage) != 0) {
        ++stage;
    }
    assert_int_equal(bss_model_stage_iterations(outcome.model, stage), 1);
}

void layouts_and_threads_give_identical_bits(void **state) {
    const Case c(state);
    const Matrix<> expected = c.fit(c.x).unmixing();
    Index turn = 0;
    for (const Layout layout : all_layouts) {
        const Context context(std::array{1, 2, 5}[turn++ % 3]);
        assert_true(
            identical(fit(c.method.pipeline, Array<double>(c.x, layout).view(), context).unmixing(),
                      expected));
    }
}

void cumulants_of_too_many_channels_are_refused(void **) {
    const Outcome outcome = try_fit("cumulants | jade", view_of(Random(1).gaussian(1000, 1100)));
    assert_int_equal(outcome.status, BSS_ERROR_MEMORY);
    assert_mentions(outcome.message, "1000 components need 6 TB");
    assert_mentions(outcome.message, "whiten(components=");
}

} // namespace

int main() {
    const CMUnitTest once[] = {cmocka_unit_test(cumulants_of_too_many_channels_are_refused)};
    int failures = cmocka_run_group_tests(once, nullptr, nullptr);
    for (Method method : methods) {
        CMUnitTest tests[] = {
            cmocka_unit_test(units_and_offsets_do_not_matter),
            cmocka_unit_test(mixing_and_order_do_not_matter),
            cmocka_unit_test(a_redundant_channel_is_found_and_named),
            cmocka_unit_test(rounding_does_not_hide_a_lost_rank),
            cmocka_unit_test(many_floats_are_as_accurate_as_doubles),
            cmocka_unit_test(masked_samples_are_as_if_deleted),
            cmocka_unit_test(an_outlier_gives_a_finite_result),
            cmocka_unit_test(gaussian_sources_are_reported_as_not_separable),
            cmocka_unit_test(hard_pairs_are_separated),
            cmocka_unit_test(too_little_or_bad_data_names_its_cause),
            cmocka_unit_test(one_iteration_gives_a_usable_result),
            cmocka_unit_test(layouts_and_threads_give_identical_bits),
        };
        for (CMUnitTest &test : tests) {
            test.initial_state = &method;
        }
        print_message("%s\n", method.pipeline);
        failures += cmocka_run_group_tests(tests, nullptr, nullptr);
    }
    return failures != 0;
}
