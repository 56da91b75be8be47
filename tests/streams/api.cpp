// The promises of bss_stream_*, whatever the stage learns.
#include <atomic>
#include <thread>

#include "support/stream.hpp"

using namespace bss;
using namespace bss::test;

namespace {

Matrix<> signal(Index channels, Index samples) {
    return mixture({Law::uniform, Law::laplace}, channels, samples, 1).x;
}

void the_cutting_of_blocks_changes_nothing(void **) {
    Matrix<> x = signal(5, 6000);
    std::fill_n(x.row(2) + 1500, 300, 0);
    for (const char *pipeline : {"aijo", "ajo", "easi", "whiten(components=3) | aijo(update=100)",
                                 "aijo(whitener=gradient, update=7)"}) {
        Stream whole(pipeline, 5);
        const Matrix<> expected = whole.push(x);
        assert_true(max_abs(expected) > 1);
        for (const Index longest : {1, 40, 700}) {
            Stream cut(pipeline, 5);
            Random random(longest);
            for (Index t = 0; t < x.cols();) {
                const auto drawn = static_cast<Index>(random.unit() * (longest + 1.0));
                const Index length = std::min(x.cols() - t, drawn);
                assert_true(
                    identical(cut.push(columns(x, t, length)), columns(expected, t, length)));
                t += length;
            }
            assert_true(identical(cut.model().unmixing(), whole.model().unmixing()));
        }
    }
}

void layouts_and_types_change_nothing(void **) {
    const Matrix<> x = signal(3, 3000);
    std::vector<std::int16_t> frames;
    const Matrix<> rounded = adjoint(Matrix<>::from(x.cols(), 3, [&](Index t, Index i) {
        return frames.emplace_back(static_cast<std::int16_t>(1000 * x(i, t)));
    }));
    Stream stream("", 3, BSS_I16);
    Matrix<> sources(x.cols(), 3);
    const bss_view in = bss_interleaved(frames.data(), BSS_I16, 3, x.cols());
    const bss_buffer out = bss_interleaved_buffer(sources.data(), BSS_F64, 3, x.cols());
    stream.context.require(bss_stream_push(stream.context, stream, &in, &out));
    assert_true(identical(adjoint(sources), Stream("", 3).push(rounded)));
}

void the_rank_allows_for_rounding(void **) {
    Random random(2);
    Matrix<> x = 100 * random.gaussian(4, 3) * random.sources({Law::uniform}, 3, 3000);
    std::transform(x.data(), x.data() + x.size(), x.data(), [](double v) { return std::round(v); });
    for (auto [stream, rank] :
         {std::pair(Stream("aijo", 4), 4), std::pair(Stream("aijo", 4, BSS_I16), 3),
          std::pair(Stream("whiten(step=1) | aijo", 4), 3)}) {
        stream.push(x);
        assert_int_equal(bss_model_rank(stream.model()), rank);
    }
}

void an_average_reference_loses_one_rank_however_it_was_rounded(void **) {
    const Matrix<> x = signal(9, 3000);
    Matrix<> referenced = x;
    for (Index t = 0; t < x.cols(); ++t) {
        float total = 0;
        for (Index i = 0; i < 9; ++i) {
            total += static_cast<float>(x(i, t) + 1000);
        }
        for (Index i = 0; i < 9; ++i) {
            referenced(i, t) = static_cast<float>(x(i, t) + 1000) - total / 9;
        }
    }
    Stream stream("", 9);
    stream.push(referenced);
    assert_int_equal(bss_model_rank(stream.model()), 8);
}

void a_bad_block_is_refused_and_leaves_no_trace(void **) {
    const Matrix<> x = signal(4, 3000);
    Stream clean("", 4);
    Stream troubled("", 4);
    clean.push(x);
    troubled.push(x);

    Matrix<> sources(4, x.cols());
    const auto refuses = [&](const bss_view *in, const bss_buffer &out, bss_status status,
                             const char *words) {
        assert_int_equal(bss_stream_push(troubled.context, troubled, in, &out), status);
        assert_mentions(troubled.context.error(), words);
    };
    Matrix<> bad = x;
    const bss_view view = view_of(bad);
    for (const double value : {std::nan(""), -HUGE_VAL}) {
        bad(2, 2999) = value;
        refuses(&view, buffer_of(sources), BSS_ERROR_DATA,
                "channel 2 of x is NaN or infinite at sample 2999");
    }
    const bss_view narrow = bss_planar(x.data(), BSS_F64, 3, x.cols());
    const bss_view complex = bss_planar(x.data(), BSS_C64, 4, x.cols());
    refuses(&narrow, buffer_of(sources), BSS_ERROR_ARGUMENT, "x must have 4 rows");
    refuses(&complex, buffer_of(sources), BSS_ERROR_ARGUMENT, "must be real");
    refuses(nullptr, buffer_of(sources), BSS_ERROR_ARGUMENT, "x is NULL");
    refuses(&view, buffer_of(bad), BSS_ERROR_ARGUMENT, "overlaps");
    refuses(&view, bss_planar_buffer(sources.data(), BSS_F64, 4, 10), BSS_ERROR_ARGUMENT,
            "3000 columns");
    assert_true(max_abs(sources) == 0);
    assert_true(identical(troubled.push(x), clean.push(x)));
}

void a_bad_request_names_its_fault(void **) {
    const Context context;
    const auto refuses = [&](const char *pipeline, Index type, Index channels, bss_status status,
                             const char *words) {
        bss_stream *stream = nullptr;
        assert_int_equal(bss_stream_create(context, pipeline, type, channels, &stream), status);
        assert_mentions(context.error(), words);
        assert_null(stream);
    };
    for (const char *pipeline : {"jade", "whiten", "jade | aijo", "aijo | oforia", "aijo | easi"}) {
        refuses(pipeline, BSS_F64, 4, BSS_ERROR_PIPELINE, "aijo, ajo or easi");
    }
    refuses("aijo(w=auto)", BSS_F64, 4, BSS_ERROR_PIPELINE, "auto");
    refuses("aijo", BSS_C64, 4, BSS_ERROR_PIPELINE, "use easi");
    refuses("whiten(components=5) | aijo", BSS_F64, 4, BSS_ERROR_PIPELINE, "only 4 channels");
    refuses("whiten(variance=0.9) | aijo", BSS_F64, 4, BSS_ERROR_PIPELINE, "give components");
    refuses("aijo", 99, 4, BSS_ERROR_ARGUMENT, "type");
    refuses("aijo", BSS_F64, 0, BSS_ERROR_ARGUMENT, "channels");
    context.require(bss_context_set_memory(context, 100'000'000));
    refuses("aijo", BSS_F64, 100, BSS_ERROR_MEMORY, "components=");
    refuses("aijo", BSS_F64, 4000, BSS_ERROR_MEMORY, "components=");

    bss_stream *stream = nullptr;
    const Model start = fit("whiten", signal(4, 100));
    assert_int_equal(bss_stream_create_from(context, "", BSS_F64, nullptr, &stream),
                     BSS_ERROR_ARGUMENT);
    assert_int_equal(bss_stream_create_from(context, "", BSS_C128, start, &stream),
                     BSS_ERROR_ARGUMENT);
    assert_int_equal(
        bss_stream_create_from(context, "whiten(components=2) | aijo", BSS_F64, start, &stream),
        BSS_ERROR_PIPELINE);
    assert_int_equal(bss_stream_freeze(context, nullptr, 1), BSS_ERROR_ARGUMENT);
    assert_int_equal(bss_stream_components(nullptr), 0);
}

void a_frozen_stream_applies_its_model_and_learns_nothing(void **) {
    const Matrix<> x = signal(4, 3001);
    const Matrix<> other = Random(3).gaussian(4, 2000);
    Stream paused("", 4);
    Stream steady("", 4);
    paused.push(x);
    steady.push(x);
    const Model model = paused.model();
    paused.context.require(bss_stream_freeze(paused.context, paused, 1));
    assert_below(max_abs(paused.push(other) - model.transform(other)), 1e-10);
    paused.context.require(bss_stream_freeze(paused.context, paused, 0));
    assert_true(identical(paused.push(x), steady.push(x)));
}

void a_model_of_any_rank_can_be_saved_and_resumed(void **) {
    Random random(4);
    const Matrix<> mixing = random.gaussian(4, 3);
    const Matrix<> x = mixing * random.sources({Law::uniform}, 3, 5000);
    for (const char *stage : {"aijo", "ajo", "easi"}) {
        Stream stream(stage, 4);
        for (const Index rank : {0, 3}) {
            const char *json = nullptr;
            stream.context.require(bss_model_to_json(stream.context, stream.model(), &json));
            const std::string saved = json;
            const Outcome loaded = attempt(stream.context, [&](bss_model **model) {
                return bss_model_from_json(stream.context, saved.data(), std::ssize(saved), model);
            });
            stream.context.require(loaded.status);
            assert_int_equal(bss_model_rank(loaded.model), rank);
            assert_string_equal(bss_model_pipeline(loaded.model), stage);

            Stream resumed("aijo", loaded.model);
            resumed.push(x);
            assert_below(worst_isr(resumed.global(mixing).top(3)), -25);
            stream.push(x);
        }
    }
}

// A torn copy would be none of the models that the same samples give on one thread.
void models_taken_during_pushes_are_whole(void **) {
    constexpr Index blocks = 1500;
    const Matrix<> x = signal(6, 32 * blocks);
    const auto fingerprint = [](const Model &model) {
        return dot(model.mean(), model.mean()) + dot(model.mixing(), adjoint(model.unmixing())) +
               max_abs(model.unmixing());
    };
    Stream alone("easi(update=32)", 6);
    Vector expected;
    for (Index block = 0; block < blocks; ++block) {
        alone.push(columns(x, 32 * block, 32));
        expected.push_back(fingerprint(alone.model()));
    }

    const Stream shared("easi(update=32)", 6);
    std::atomic<Index> taken = 0;
    std::atomic<bool> done = false;
    std::thread pusher([&] {
        const Context own;
        for (Index first = 0; first < x.cols(); first += 3200) {
            const bss_view block{x.data() + first, BSS_F64, 6, 3200, x.cols(), 1};
            for (const Index before = taken; taken == before;) {
                std::this_thread::yield();
            }
            bss_stream_push(own, shared, &block, nullptr);
        }
        done = true;
    });
    Index strangers = 0;
    for (; !done; ++taken) {
        strangers += std::ranges::find(expected, fingerprint(shared.model())) == expected.end();
    }
    pusher.join();
    assert_int_equal(strangers, 0);
    assert_true(fingerprint(shared.model()) == expected.back());
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_cutting_of_blocks_changes_nothing),
        cmocka_unit_test(layouts_and_types_change_nothing),
        cmocka_unit_test(the_rank_allows_for_rounding),
        cmocka_unit_test(an_average_reference_loses_one_rank_however_it_was_rounded),
        cmocka_unit_test(a_bad_block_is_refused_and_leaves_no_trace),
        cmocka_unit_test(a_bad_request_names_its_fault),
        cmocka_unit_test(a_frozen_stream_applies_its_model_and_learns_nothing),
        cmocka_unit_test(a_model_of_any_rank_can_be_saved_and_resumed),
        cmocka_unit_test(models_taken_during_pushes_are_whole),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
