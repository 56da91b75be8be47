// What the streaming stages learn, from clean samples and from awkward ones.
#include <numeric>

#include "support/stream.hpp"

using namespace bss;
using namespace bss::test;

namespace {

constexpr std::array stages{"aijo", "ajo", "easi"};

// The interference in dB that a stage should get below with some 30,000 clean samples.
double expected_of(std::string_view stage) {
    return stage == "aijo" ? -28 : stage == "easi" ? -24 : -15;
}

Mixture<> both_kinds(Index n, Index samples, std::uint64_t seed) {
    return mixture({Law::uniform, Law::laplace}, n, samples, seed);
}

Matrix<> offset(const Matrix<> &x, double by) {
    return Matrix<>::from(x.rows(), x.cols(), [&](Index i, Index t) { return x(i, t) + by; });
}

Matrix<> average_referenced(const Matrix<> &x) {
    const Index m = x.rows();
    return Matrix<>::from(m, m, [&](Index i, Index j) { return (i == j) - 1.0 / m; }) * x;
}

double row_size(const Matrix<> &m, Index i) { return max_abs(Matrix<>(1, m.cols(), m.row(i))); }

// Each output holds the same source as before, with the same sign.
void assert_same_outputs(const Matrix<> &before, const Matrix<> &after) {
    const Matrix<> overlap = times_adjoint(before, after);
    for (Index i = 0; i < overlap.rows(); ++i) {
        assert_below(0.8, overlap(i, i));
    }
}

void every_stage_separates_and_keeps_order_and_sign(void **) {
    const auto mixed = both_kinds(5, 60'000, 1);
    for (const char *stage : {"aijo", "ajo", "easi", "easi(g=cube)", "aijo(whitener=gradient)"}) {
        Stream stream(stage, 5);
        stream.push(columns(mixed.x, 0, 10'000));
        const Matrix<> early = stream.global(mixed.mixing);
        for (Index t = 10'000; t < 60'000; t += 1000) {
            const Matrix<> sources = stream.push(columns(mixed.x, t, 1000));
            const Matrix<> held = times_adjoint(sources, columns(mixed.sources, t, 1000));
            assert_same_outputs(early, 1e-3 * held);
        }
        assert_below(worst_isr(stream.global(mixed.mixing)), expected_of(stage));
    }
}

// With exact whitening, the running moments must be those of a batch fit with the window's weights.
void aijo_equals_a_batch_fit_to_its_window(void **) {
    constexpr Index memory = 1000;
    constexpr Index generation = 12 * 256;
    constexpr Index look_ahead = 32;
    for (const Index n : {2, 5, 10}) {
        for (const Index learned : {generation + 512, 3 * generation + 512}) {
            const auto mixed = mixture({Law::uniform, Law::binary}, n, learned + look_ahead, 2);
            const Matrix<> x = offset(mixed.x, 5);
            const Index oldest = (learned / generation - 1) * generation;
            Vector weights(x.cols());
            for (Index t = oldest; t < learned; ++t) {
                // The dropped samples' weight went to the generation that replaced them.
                const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
                const double rate = 1.0 / std::min(t + 1, memory);
                for (Index earlier = oldest; earlier < t; ++earlier) {
                    weights[earlier] *= (1 - rate) / (t == oldest + generation ? total : 1);
                }
                weights[t] = rate;
            }
            Stream stream(text("aijo(memory=", memory, ")"), n);
            stream.push(x);
            const Model live = stream.model();
            const Matrix<> y = live.transform(x);
            const Vector kurtosis = live.kurtosis();
            for (Index i = 0; i < n; ++i) {
                const auto moment = [&](int order) {
                    return std::inner_product(weights.begin(), weights.end(), y.row(i), 0.0,
                                              std::plus(), [&](double weight, double value) {
                                                  return weight * std::pow(value, order);
                                              });
                };
                assert_near(moment(1), 0, 1e-9);
                assert_near(moment(2), 1, 1e-9);
                assert_near(moment(4) - 3, kurtosis[i], 1e-9);
            }
            // Sweeps stop well inside the statistical error, but only two sources are exact.
            const Model batch = fit_weighted("ijo(w=0.5)", view_of(x), weights);
            assert_below(isr(live.unmixing() * batch.mixing()), n == 2 ? -180 : -48);
        }
    }
}

void aijo_separates_the_audio_clips(void **) {
    const Matrix<> clips = audio_clips();
    const Matrix<> mixing = Random(3).gaussian(8, 8);
    Stream stream("", 8);
    stream.push(mixing * clips);
    assert_below(isr(stream.global(mixing)), -25);
    assert_below(worst_isr(stream.global(mixing)), -20);
}

void average_referenced_eeg_stays_finite(void **) {
    const Matrix<> x = average_referenced(columns(eeglab_data(), 0, 10'000));
    const std::vector<float> floats(x.data(), x.data() + x.size());
    for (const char *stage : stages) {
        Stream stream(stage, 32, BSS_F32);
        Matrix<> sources(32, x.cols());
        const bss_view in = bss_planar(floats.data(), BSS_F32, 32, x.cols());
        const bss_buffer out = buffer_of(sources);
        stream.context.require(bss_stream_push(stream.context, stream, &in, &out));
        assert_true(all_finite(sources.reals()));
        assert_below(max_abs(sources), 1000);
        assert_int_equal(bss_model_rank(stream.model()), 31);
        assert_true(row_size(sources, 30) > 0 && row_size(sources, 31) == 0);
    }
}

void units_and_offsets_do_not_matter(void **) {
    const auto mixed = both_kinds(6, 20'000, 4);
    const Vector units{1e-13, 1e-5, 1e12, 1e-15, 1, 1e-13};
    for (const char *stage : stages) {
        const Matrix<> plain = Stream(stage, 6).push(mixed.x);
        const Matrix<> awkward = Stream(stage, 6).push(scale_rows(units, offset(mixed.x, 1e8)));
        assert_below(max_abs(awkward - plain), 1e-3);
    }
}

void whiten_keeps_the_principal_components(void **) {
    Random random(5);
    const Matrix<> mixing = random.gaussian(12, 4);
    const Matrix<> x = mixing * random.sources({Law::uniform, Law::laplace}, 4, 40'000) +
                       0.03 * random.gaussian(12, 40'000);
    for (const std::string stage : stages) {
        Stream stream("whiten(components=4) | " + stage, 12);
        assert_int_equal(stream.push(x).rows(), 4);
        assert_below(worst_isr(stream.global(mixing)), -20);
    }

    const Matrix<> uneven = scale_rows({9, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0.1}, x);
    for (const std::string whiten :
         {"whiten(components=2)", "whiten(components=2, units=standardised)"}) {
        Stream stream(whiten + " | aijo", 12);
        stream.push(uneven);
        const Matrix<> turn = stream.global(fit(whiten, uneven).mixing());
        assert_below(max_abs(times_adjoint(turn, turn) - Matrix<>::identity(2)), 0.01);
    }
}

void a_late_source_takes_the_first_free_output(void **) {
    Random random(6);
    const Matrix<> mixing = random.gaussian(5, 3);
    Matrix<> sources = random.sources({Law::uniform}, 3, 60'000);
    std::fill_n(sources.row(2), 10'000, 0);
    const Matrix<> x = mixing * sources;
    Stream stream("aijo(memory=5000)", 5);
    const Matrix<> first = stream.push(columns(x, 0, 10'000));
    assert_true(row_size(first, 1) > 0 && row_size(first, 2) == 0);
    const Matrix<> before = stream.global(mixing).top(2);
    const Matrix<> second = stream.push(columns(x, 10'000, 50'000));
    assert_true(row_size(second, 3) == 0 && row_size(second, 4) == 0);

    const auto of_the_first_two = [](const Matrix<> &global) {
        return columns(global.top(2), 0, 2);
    };
    assert_same_outputs(of_the_first_two(before), of_the_first_two(stream.global(mixing)));
    assert_below(worst_isr(stream.global(mixing).top(3)), -30);
}

// Zeros in a signal with a large offset are also far outliers.
void silence_and_dropouts_do_no_lasting_harm(void **) {
    const auto mixed = both_kinds(4, 60'000, 7);
    struct Gap {
        Index channels, first, length;
    };
    for (const char *stage : stages) {
        for (const auto &[channels, first, length] :
             {Gap{4, 0, 5001}, Gap{4, 10'007, 20'000}, Gap{4, 20'011, 70}, Gap{1, 0, 5001},
              Gap{1, 20'011, 5000}, Gap{1, 5003, 20'000}}) {
            Matrix<> x = offset(mixed.x, 1000);
            for (Index i = 0; i < channels; ++i) {
                std::fill_n(x.row(i) + first, length, 0);
            }
            Stream stream(stage, 4);
            assert_true(all_finite(stream.push(x).reals()));
            assert_below(worst_isr(stream.global(mixed.mixing)), expected_of(stage));
        }
    }
}

void a_noise_floor_is_silence_unless_it_lasts(void **) {
    const auto mixed = mixture({Law::uniform}, 4, 30'000, 15);
    const Matrix<> floor = 1e-4 * Random(16).gaussian(4, 25'000);
    Stream stream("aijo", 4);
    stream.push(mixed.x);
    stream.push(floor);
    stream.push(columns(mixed.x, 0, 1000));
    assert_below(worst_isr(stream.global(mixed.mixing)), expected_of("aijo"));

    const auto fainter = mixture({Law::uniform}, 4, 60'000, 17);
    stream.push(1e-6 * fainter.x);
    assert_below(worst_isr(stream.global(fainter.mixing)), expected_of("aijo"));
}

void a_channel_that_stays_flat_is_left_out(void **) {
    Random random(8);
    Matrix<> mixing = random.gaussian(5, 4);
    const Matrix<> sources = random.sources({Law::uniform}, 4, 40'000);
    Matrix<> x = mixing * sources;
    std::fill_n(x.row(1) + 5000, 35'000, 3.7);
    std::fill_n(mixing.row(1), 4, 0);
    for (const char *stage : stages) {
        Stream stream(stage, 5);
        stream.push(x);
        assert_below(worst_isr(stream.global(mixing).top(4)), -25);
        assert_near(stream.model().mean()(1, 0), 3.7, 1e-15);
    }
}

void a_stream_outlives_huge_samples(void **) {
    const auto mixed = mixture({Law::uniform}, 3, 80'000, 9);
    for (const std::string stage : stages) {
        for (const double huge : {1e6, 1e200}) {
            Matrix<> x = mixed.x;
            x(1, 3000) = huge;
            Stream stream(stage + "(memory=1000)", 3);
            assert_true(all_finite(stream.push(x).reals()));
            assert_below(worst_isr(stream.global(mixed.mixing)), -15);
        }
    }
}

void a_stream_goes_on_from_a_model(void **) {
    const auto mixed = both_kinds(6, 60'000, 10);
    const Model start = fit("jade", columns(mixed.x, 0, 30'000));
    const Matrix<> before = start.unmixing() * mixed.mixing;
    for (const char *stage : stages) {
        Stream stream(stage, start);
        assert_true(identical(stream.model().unmixing(), start.unmixing()));
        for (Index t = 30'000; t < 60'000; t += 500) {
            stream.push(columns(mixed.x, t, 500));
            assert_same_outputs(before, stream.global(mixed.mixing));
            assert_below(isr(stream.global(mixed.mixing)), expected_of(stage));
        }
        assert_below(59'000, bss_model_samples(stream.model()));
    }
}

void easi_separates_complex_signals(void **) {
    // Two of the sources are BPSK, whose sum in quadrature is as flat as QPSK.
    const auto mixed = complex_mixture(6, 40'000, 11);
    for (const char *pipeline : {"", "easi(g=cube)"}) {
        Stream stream(pipeline, 6, BSS_C128);
        stream.push(mixed.x);
        assert_below(worst_isr(stream.global(mixed.mixing)), -25);
        const Model model = stream.model();
        const Matrix<Complex> next = columns(mixed.x, 0, 10);
        assert_below(max_abs(stream.push(next) - model.transform(next)), 1e-10);
    }

    Random random(12);
    const auto array = random.gaussian<Complex>(8, 6);
    Stream reduced("whiten(components=6) | easi", 8, BSS_C128);
    reduced.push(array * mixed.sources + 0.01 * random.gaussian<Complex>(8, 40'000));
    assert_below(worst_isr(reduced.global(array)), -25);
    assert_below(worst_isr(fit("easi", mixed.x).unmixing<Complex>() * mixed.mixing), -25);
}

void the_stages_work_in_a_fit(void **) {
    const auto mixed = both_kinds(4, 5000, 13);
    Matrix<> spoiled(5, 2 * mixed.x.cols());
    Vector weights(spoiled.cols());
    for (Index t = 0; t < mixed.x.cols(); ++t) {
        weights[2 * t] = 3;
        spoiled(0, 2 * t + 1) = std::numeric_limits<double>::quiet_NaN();
        for (Index i = 0; i < 5; ++i) {
            spoiled(i, 2 * t) = i < 4 ? mixed.x(i, t) : 3.7;
        }
    }
    for (const char *stage : stages) {
        const Model plain = fit(stage, mixed.x);
        assert_below(worst_isr(plain.unmixing() * mixed.mixing), -18);
        const Model weighted = fit_weighted(stage, view_of(spoiled), weights);
        assert_below(row_distance(columns(weighted.unmixing(), 0, 4), plain.unmixing()), 1e-6);
    }

    Vector uneven(mixed.x.cols());
    std::generate(uneven.begin(), uneven.end(),
                  [random = Random(14)]() mutable { return random.unit(); });
    assert_below(row_distance(fit_weighted("aijo", view_of(mixed.x), uneven).unmixing(),
                              fit_weighted("ijo(w=0.5)", view_of(mixed.x), uneven).unmixing()),
                 1e-3);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_stage_separates_and_keeps_order_and_sign),
        cmocka_unit_test(aijo_equals_a_batch_fit_to_its_window),
        cmocka_unit_test(aijo_separates_the_audio_clips),
        cmocka_unit_test(average_referenced_eeg_stays_finite),
        cmocka_unit_test(units_and_offsets_do_not_matter),
        cmocka_unit_test(whiten_keeps_the_principal_components),
        cmocka_unit_test(a_late_source_takes_the_first_free_output),
        cmocka_unit_test(silence_and_dropouts_do_no_lasting_harm),
        cmocka_unit_test(a_noise_floor_is_silence_unless_it_lasts),
        cmocka_unit_test(a_channel_that_stays_flat_is_left_out),
        cmocka_unit_test(a_stream_outlives_huge_samples),
        cmocka_unit_test(a_stream_goes_on_from_a_model),
        cmocka_unit_test(easi_separates_complex_signals),
        cmocka_unit_test(the_stages_work_in_a_fit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
