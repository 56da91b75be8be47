// Applies a model to samples: transform, inverse transform and removal.
#include "numerics/aligned.hpp"
#include "src/context.hpp"
#include "src/convert.hpp"
#include "src/model.hpp"
#include "src/tiles.hpp"

#include <atomic>

using namespace bss;

namespace {

// out = first * (in - shift_in) + shift_out, or with a second matrix, in - second * first * (in -
// shift_in).
struct Mapping {
    const Matrix<> &first;
    const double *shift_in = nullptr;
    const double *shift_out = nullptr;
    const Matrix<> *second = nullptr;
};

// A NaN or an infinity in a column reaches every row of its product, so one row is enough to check.
template <class Real> bool is_finite(const Real *row, Index length) {
    double zero_if_finite = 0;
    static constexpr std::array<Real, 1024> zeros{};
    add_products(Rows<const Real>{row, 1, 0}, Rows<const Real>{zeros.data(), 1, 0}, length,
                 {&zero_if_finite, 1, 1});
    return zero_if_finite == 0;
}

// False if the result is not finite.
template <class Real>
bool map_columns(Pool &pool, const Mapping &mapping, const bss_view &in, const bss_buffer &out) {
    const Index in_rows = mapping.first.cols();
    const Index mid_rows = mapping.first.rows();
    const Index length =
        std::clamp<Index>(16384 / (in_rows * sizeof(Real)) / strip * strip, strip, 1024);
    const Index stride = tile_stride<Real>(length);
    const Factor<Real> first(mapping.first);
    const Factor<Real> second(mapping.second != nullptr ? *mapping.second : Matrix<>());

    const Index tile_cost = length * (mapping.first.size() + 24 * in_rows);
    const Index chunk = length * ceil_div(1'000'000, tile_cost);
    const Index chunks = ceil_div(in.cols, chunk);
    const Index workspace = (2 * in_rows + mid_rows) * stride;
    const AlignedBytes workspaces(std::min(chunks, pool.threads()) * workspace * sizeof(Real));
    std::atomic<bool> finite = true;

    pool.run(chunks, [&](Index index, Index thread) {
        const Rows<Real> x{workspaces.as<Real>() + thread * workspace, in_rows, stride};
        const Rows<Real> y{x[in_rows], mid_rows, stride};
        const Rows<Real> removed{y[mid_rows], in_rows, stride};
        const Index end = std::min(in.cols, (index + 1) * chunk);
        for (Index t = index * chunk; t < end; t += length) {
            const Index count = std::min(length, end - t);
            const Index padded = round_up(count, length_multiple);
            load_columns(in, t, count, mapping.shift_in, nullptr, x);
            for (Index r = 0; r < in_rows && count < padded; ++r) {
                std::fill(x[r] + count, x[r] + padded, Real{0});
            }
            multiply(first, x, padded, y);
            if (!is_finite(y[0], padded)) {
                finite = false;
            }
            if (mapping.second != nullptr) {
                multiply(second, y, padded, removed);
                load_columns(in, t, count, nullptr, nullptr, x);
                for (Index r = 0; r < in_rows; ++r) {
                    subtract_elements(x[r], removed[r], padded, x[r]);
                }
            }
            store_columns(mapping.second != nullptr ? x : y, mapping.shift_out, out, t, count);
        }
    });
    return finite;
}

void map_samples(bss_context &context, const bss_model &model, const Mapping &mapping,
                 const bss_view *in, const char *in_name, const bss_buffer *out,
                 const char *out_name) {
    const Index size = parts(model.is_complex);
    const Index out_rows =
        (mapping.second != nullptr ? *mapping.second : mapping.first).rows() / size;
    const Index samples = checked_view(in, in_name).cols;
    const bss_view target = as_view(checked_buffer(out, out_name));
    require_shape(*in, in_name, mapping.first.cols() / size, samples, model.is_complex);
    require_shape(target, out_name, out_rows, samples, model.is_complex);
    if (overlap(*in, target)) {
        throw Error(BSS_ERROR_ARGUMENT, out_name, " overlaps ", in_name);
    }
    const auto is_single = [](Index type) { return type == BSS_F32 || type == BSS_C64; };
    const bool in_floats = (is_single(in->type) || in->type == BSS_I16) && is_single(out->type);
    if (!(in_floats ? map_columns<float> : map_columns<double>)(context.pool, mapping, *in, *out)) {
        const auto [row, col] = find_non_finite(*in, 0, samples);
        throw col < 0 ? Error(BSS_ERROR_DATA, in_name, " is too large: the result overflows")
                      : Error(BSS_ERROR_DATA, "channel ", row, " of ", in_name,
                              " is NaN or infinite at sample ", col, " (counted from 0)");
    }
}

} // namespace

bss_status bss_transform(bss_context *context, const bss_model *model, const bss_view *x,
                         const bss_buffer *sources) {
    return guarded(context, [&] {
        const Mapping mapping{required(model, "model").unmixing, model->mean.data()};
        map_samples(*context, *model, mapping, x, "x", sources, "sources");
    });
}

bss_status bss_inverse_transform(bss_context *context, const bss_model *model,
                                 const bss_view *sources, const bss_buffer *x) {
    return guarded(context, [&] {
        const Mapping mapping{required(model, "model").mixing, nullptr, model->mean.data()};
        map_samples(*context, *model, mapping, sources, "sources", x, "x");
    });
}

bss_status bss_remove(bss_context *context, const bss_model *model, const bss_view *x,
                      const int64_t *components, int64_t count, const bss_buffer *cleaned) {
    return guarded(context, [&] {
        const Index n = required(model, "model").components();
        if (count < 0) {
            throw Error(BSS_ERROR_ARGUMENT, "count is negative");
        }
        std::vector<bool> is_chosen(n);
        for (Index k = 0; k < count; ++k) {
            const Index component = (&required(components, "components"))[k];
            if (component < 0 || component >= n) {
                throw Error(BSS_ERROR_ARGUMENT, "there is no component ", component,
                            " (counted from 0): the model has ", n);
            }
            is_chosen[component] = true;
        }
        std::vector<Index> rows;
        for (Index r = 0; r < model->unmixing.rows(); ++r) {
            if (is_chosen[r % n]) {
                rows.push_back(r);
            }
        }
        // Removing nothing is removing a component of zeros.
        const Index chosen = std::max<Index>(1, std::ssize(rows));
        const Index channel_rows = model->unmixing.cols();
        const auto unmixing = Matrix<>::from(chosen, channel_rows, [&](Index i, Index j) {
            return rows.empty() ? 0 : model->unmixing(rows[i], j);
        });
        const auto mixing = Matrix<>::from(channel_rows, chosen, [&](Index i, Index j) {
            return rows.empty() ? 0 : model->mixing(i, rows[j]);
        });
        map_samples(*context, *model, {unmixing, model->mean.data(), nullptr, &mixing}, x, "x",
                    cleaned, "cleaned");
    });
}
