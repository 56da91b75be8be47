// Fits the rest of the pipeline on what a common autoregressive model cannot predict. A filter that
// acts alike on every channel leaves the mixing matrix as it is.
#include "common/autocorrelation.hpp"
#include "common/stage.hpp"

namespace bss {
namespace {

template <class S> void run(Job &job) {
    const Index n = job.components();
    const Index order = job.integer("order");
    if (job.state().samples <= order + n) {
        throw Error(BSS_ERROR_DATA, "a filter of order ", order, " on ", n,
                    " components needs more than ", order + n, " samples, and there are ",
                    job.state().samples);
    }

    // White outputs count alike, and no rotation changes their sum.
    const Matrix<S> each = autocorrelations(job, Matrix<S>::identity(n), order);
    Vector pooled(order + 1);
    for (Index i = 0; i < n; ++i) {
        for (Index lag = 0; lag <= order; ++lag) {
            pooled[lag] += std::real(each(i, lag));
        }
    }
    job.filter(prediction_error_filter(pooled.data(), order));
}

constexpr std::array options{
    integer_option("order", "8", {1, 256}, "how many earlier samples predict each one"),
};

const Stage stage({
    .name = "innovations",
    .help = "Fits the later stages on the unpredictable part of coloured signals, such as audio",
    .needs = BSS_WHITE,
    .preserves = BSS_SEPARATED,
    .options = options,
    .run = run<double>,
    .run_complex = run<Complex>,
});

} // namespace
} // namespace bss
