// Joint diagonalisation of the caller's own matrices.
#include "numerics/packing.hpp"
#include "numerics/row_length.hpp"
#include "src/parts.hpp"
#include "src/pipeline.hpp"
#include "src/state.hpp"

using namespace bss;

namespace {

template <class S> void fill_set(State &state, const bss_view *matrices, const Vector &weights) {
    const Index n = state.view().channels;
    const Index width = packed_size<S>(n);
    const Index count = std::ssize(weights);
    double *packed = state.add_matrices(BSS_SET_OTHER, count);
    double largest = 0;
    for (Index k = 0; k < count; ++k) {
        const std::string name = text("matrix ", k);
        require_shape(checked_view(matrices + k, name.c_str()), name.c_str(), n, n, is_complex<S>);
        const Vector entries = read_entries(matrices[k], name.c_str(), is_complex<S>);
        const Matrix<S> matrix(n, n, reinterpret_cast<const S *>(entries.data()));
        // Loose enough for a product that was rounded in float.
        if (max_abs(matrix - adjoint(matrix)) > 1e-4 * max_abs(matrix)) {
            throw Error(BSS_ERROR_DATA, name, " is not ",
                        is_complex<S> ? "Hermitian" : "symmetric");
        }
        pack(std::sqrt(weights[k]) * matrix, packed + k * width);
        largest = std::max(largest, std::sqrt(weights[k]) * max_abs(matrix));
    }
    if (!(largest > 0) || std::isinf(largest)) {
        throw Error(BSS_ERROR_DATA, "the weighted matrices are all zero, or overflow");
    }
    // Solvers square the entries, which must not overflow or vanish whatever the units.
    std::for_each(packed, packed + count * width, [&](double &entry) { entry /= largest; });
}

} // namespace

bss_status bss_diagonalize(bss_context *context, const char *solver, const bss_view *matrices,
                           const bss_view *weights, int64_t count, const bss_buffer *diagonalizer) {
    return guarded(context, [&] {
        std::vector<Step> steps = checked_steps(solver, "jade");
        if (steps.size() != 1 || (steps.front().table().needs & BSS_MATRICES) == 0) {
            throw Error(BSS_ERROR_PIPELINE,
                        "the solver must be one joint diagonaliser, such as jade or acdc");
        }
        if (count < 1) {
            throw Error(BSS_ERROR_ARGUMENT, "there are no matrices");
        }
        const Index n = checked_view(matrices, "matrices").rows;
        if (n < 1 || n > max_channels) {
            throw Error(BSS_ERROR_ARGUMENT, "the matrices must have from 1 to ", max_channels,
                        " rows");
        }
        const bool is_complex = is_complex_type(matrices->type);
        require_shape(as_view(checked_buffer(diagonalizer, "diagonalizer")), "diagonalizer", n, n,
                      is_complex);

        Collective alone;
        State state(*context, alone, n, is_complex, context->memory_budget());
        state.budget.require(static_cast<double>(count) * sizeof(double));
        (is_complex
             ? fill_set<Complex>
             : fill_set<double>)(state, matrices,
                                 weights != nullptr ? read_magnitudes(weights, "weights", count)
                                                    : Vector(count, 1));
        run_pipeline(std::move(steps), state);
        if (state.view().components != n) {
            throw Error(BSS_ERROR_PLUGIN, "the solver's matrix is not square");
        }
        write_entries(entries_of(with_unit_rows(state.unmixing()), is_complex), n, n, is_complex,
                      diagonalizer);
        return convergence_status(*context, state.report);
    });
}
