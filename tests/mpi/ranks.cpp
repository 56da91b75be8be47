#include "ranks.hpp"

namespace bss::test {

int rank(MPI_Comm comm) {
    int value = 0;
    MPI_Comm_rank(comm, &value);
    return value;
}

int size(MPI_Comm comm) {
    int value = 0;
    MPI_Comm_size(comm, &value);
    return value;
}

Signals::Signals(int64_t type) : type(type) {
    Random random(1);
    const auto draw = [&] {
        const double real = 2 * random.unit() - 1;
        return Complex(real, type == BSS_C128 ? 2 * random.unit() - 1 : 0);
    };
    const auto mixing = Matrix<Complex>::from(
        channels, channels, [&](Index i, Index j) { return draw() + (i == j ? 2.0 : 0.0); });

    Complex sources[channels] = {};
    for (int64_t t = 0; t < samples; t++) {
        for (int j = 0; j < channels; j++) {
            const double envelope =
                1 + 0.8 * std::sin(0.001 * (j + 1) * static_cast<double>(t) + j);
            const Complex u = draw();
            sources[j] = (0.3 * j - 0.6) * sources[j] + envelope * u * std::pow(std::abs(u), j + 1);
        }
        for (int i = 0; i < channels; i++) {
            Complex x = 100;
            for (int j = 0; j < channels; j++) {
                x += mixing(i, j) * sources[j];
            }
            values.push_back(x.real());
            if (type == BSS_C128) {
                values.push_back(x.imag());
            }
        }
    }
}

bss_view Signals::between(int64_t first, int64_t end) const {
    const int64_t width = std::ssize(values) / samples;
    return bss_interleaved(values.data() + first * width, type, channels, end - first);
}

std::vector<bss_view> uneven_shares(const Signals &x, int count) {
    const auto edge = [count](int64_t r) { return samples * r * r / (count * count); };
    std::vector<bss_view> shares(count);
    for (int r = 0; r < count; r++) {
        shares[r] = x.between(edge(r), edge(r + 1));
    }
    return shares;
}

// Ranks need not use the same number of threads.
Context lone_context() { return Context(1 + rank() % 2); }

Context attached_context(MPI_Comm comm) {
    Context context = lone_context();
    context.require(bss_mpi_attach(context, comm));
    return context;
}

Outcome try_segments(const Context &context, const std::string &pipeline,
                     std::span<const bss_view> segments, const bss_view *weights) {
    return attempt(context, [&](bss_model **model) {
        return bss_fit_segments(context, pipeline.c_str(), segments.data(), weights,
                                std::ssize(segments), nullptr, nullptr, model);
    });
}

void expect(bool holds, const std::string &claim) {
    if (!holds) {
        print_error("rank %d expected %s\n", rank(), claim.c_str());
    }
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LAND, MPI_COMM_WORLD);
    assert_true(holds);
}

void expect_same_everywhere(const std::string &text, const std::string &what) {
    const uint64_t own = std::hash<std::string>{}(text);
    uint64_t first = own;
    MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    expect(own == first, "the same " + what + " as the first rank, not " + text.substr(0, 200));
}

void expect_close(const Outcome &outcome, const Outcome &wanted, double tolerance) {
    expect(outcome.status == BSS_OK && wanted.status == BSS_OK,
           "success, not: " + outcome.message + wanted.message);
    const std::string pipeline = bss_model_pipeline(wanted.model);
    expect(bss_model_pipeline(outcome.model) == pipeline, "the pipeline " + pipeline);
    const double distance =
        bss_model_type(wanted.model) == BSS_C128
            ? row_distance(outcome.model.unmixing<Complex>(), wanted.model.unmixing<Complex>())
            : row_distance(outcome.model.unmixing(), wanted.model.unmixing());
    print_message("%8.1e  %s\n", distance, pipeline.c_str());
    expect(distance < tolerance, "the one-process result for " + pipeline);
}

int run_on_every_rank(std::span<const CMUnitTest> tests) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    if (rank() != 0 && std::freopen("/dev/null", "w", stdout) == nullptr) {
        return 1;
    }
    const int failures =
        _cmocka_run_group_tests("mpi", tests.data(), tests.size(), nullptr, nullptr);
    MPI_Finalize();
    return failures;
}

} // namespace bss::test
