// Applies a model to samples: transform, inverse transform and removal.
#include "numerics/aligned.hpp"
#include "numerics/linalg.hpp"
#include "src/context.hpp"
#include "src/convert.hpp"
#include "src/model.hpp"
#include "src/tiles.hpp"

#include <atomic>
#include <numeric>

using namespace bss;

namespace {

// out = matrix * in + bias, or with `spread`, in - spread * (matrix * in + bias). Folding the mean
// into the bias costs about as much accuracy as the samples lost when they were stored with it.
struct Mapping {
    Matrix<> matrix;
    Vector bias;
    Matrix<> spread = {};

    Index output_rows() const { return (spread.size() > 0 ? spread : matrix).rows(); }
};

// The bias that takes the mean out.
Vector centring(const Matrix<> &matrix, const Vector &mean) {
    Vector bias(matrix.rows());
    for (Index i = 0; i < matrix.rows(); ++i) {
        bias[i] = -std::inner_product(mean.begin(), mean.end(), matrix.row(i), 0.0);
    }
    return bias;
}

template <class Real> bool is_finite(const Real *values, Index count) {
    const Index whole = count / length_multiple * length_multiple;
    // Products with zero are zero, except those of NaN and infinity. Four rows hide the latency.
    static constexpr std::array<Real, 256> zeros{};
    std::array<double, 4> sums{};
    for (Index t = 0; t < whole;) {
        const Index rows = whole - t >= 4 * length_multiple ? 4 : 1;
        const Index length =
            std::min(std::ssize(zeros), (whole - t) / rows / length_multiple * length_multiple);
        add_products(Rows<const Real>{zeros.data(), 1, 0}, {values + t, rows, length}, length,
                     {sums.data(), 1, 4});
        t += rows * length;
    }
    return all_finite(sums) &&
           std::all_of(values + whole, values + count, [](Real v) { return std::isfinite(v); });
}

// Applies a mapping to a few columns at a time. A NaN or an infinity in a column reaches every row
// of its product, so its functions check what is cheapest, and return whether that is finite.
template <class Real> class Mapper {
  public:
    Mapper(const Mapping &mapping, const bss_view &in, const bss_buffer &out)
        : in_(in), out_(out), bias_(mapping.bias.begin(), mapping.bias.end()),
          spread_(mapping.spread), in_rows_(mapping.matrix.cols()), rows_(mapping.matrix.rows()) {
        const auto native = [](const bss_view &view) {
            return view.type == (std::is_same_v<Real, float> ? BSS_F32 : BSS_F64) &&
                   reinterpret_cast<std::uintptr_t>(view.data) % sizeof(Real) == 0;
        };
        if (spread_.is_identity() && native(in) && native(as_view(out))) {
            route_ = in.col_stride == 1 && out.col_stride == 1 ? Route::planar
                     : in.row_stride == 1 && out.row_stride == 1 && out.col_stride == rows_
                         ? Route::interleaved
                         : Route::tiles;
        }
        matrix_ =
            Factor<Real>(route_ == Route::interleaved ? adjoint(mapping.matrix) : mapping.matrix);
        // Long rows of the caller's keep the prefetcher busy; the others should stay in the cache.
        const Index least = route_ == Route::planar ? 1024 : 48;
        length_ = round_up(std::clamp<Index>(16384 / (in_rows_ * sizeof(Real)), least, 1024),
                           route_ == Route::interleaved ? 6 : strip);
    }

    Index length() const { return length_; }
    Index workspace_size() const {
        return route_ == Route::tiles ? (2 * in_rows_ + rows_) * tile_stride<Real>(length_) : 0;
    }

    bool map(Index first, Index count, Real *workspace) const {
        if (route_ == Route::tiles) {
            return map_by_tile(first, count, workspace);
        }
        const Real *x = static_cast<const Real *>(in_.data) + first * in_.col_stride;
        Real *y = static_cast<Real *>(out_.data) + first * out_.col_stride;
        if (route_ == Route::planar) {
            multiply(matrix_, {x, in_rows_, in_.row_stride}, count, {y, rows_, out_.row_stride},
                     Bias<Real>{.of_row = bias_.data()});
            return is_finite(y, count);
        }
        multiply({x, count, in_.col_stride}, matrix_, rows_, {y, count, rows_},
                 Bias<Real>{.of_column = bias_.data()});
        return is_finite(y, count * rows_);
    }

  private:
    enum class Route { tiles, planar, interleaved };

    bool map_by_tile(Index first, Index count, Real *workspace) const {
        const Rows<Real> x{workspace, in_rows_, tile_stride<Real>(length_)};
        const Rows<Real> y{x[in_rows_], rows_, x.stride};
        const Index padded = round_up(count, length_multiple);
        load_columns(in_, first, count, nullptr, nullptr, x);
        for (Index r = 0; r < in_rows_ && count < padded; ++r) {
            std::fill(x[r] + count, x[r] + padded, Real{0});
        }
        multiply(matrix_, x, padded, y, Bias<Real>{.of_row = bias_.data()});
        if (!spread_.is_identity()) {
            const Rows<Real> removed{y[rows_], in_rows_, x.stride};
            multiply(spread_, y, padded, removed);
            for (Index r = 0; r < in_rows_; ++r) {
                subtract_elements(x[r], removed[r], padded, x[r]);
            }
        }
        store_columns(spread_.is_identity() ? y : x, out_, first, count);
        return is_finite(y[0], count);
    }

    const bss_view &in_;
    const bss_buffer &out_;
    Factor<Real> matrix_;
    std::vector<Real> bias_;
    Factor<Real> spread_;
    Index in_rows_;
    Index rows_;
    Route route_ = Route::tiles;
    Index length_;
};

// False if the result is not finite.
template <class Real>
bool map_columns(Pool &pool, const Mapping &mapping, const bss_view &in, const bss_buffer &out) {
    const Mapper<Real> mapper(mapping, in, out);
    const Index tile_cost = mapper.length() * (mapping.matrix.size() + 24 * mapping.matrix.cols());
    const Index chunk =
        mapper.length() *
        std::max(ceil_div(1'000'000, tile_cost), in.cols / mapper.length() / (64 * pool.threads()));
    const Index chunks = ceil_div(in.cols, chunk);
    const AlignedBytes workspaces(std::min(chunks, pool.threads()) * mapper.workspace_size() *
                                  sizeof(Real));
    std::atomic<bool> finite = true;
    pool.run(chunks, [&](Index index, Index thread) {
        const Index end = std::min(in.cols, (index + 1) * chunk);
        for (Index t = index * chunk; t < end; t += mapper.length()) {
            if (!mapper.map(t, std::min(mapper.length(), end - t),
                            workspaces.as<Real>() + thread * mapper.workspace_size())) {
                finite = false;
            }
        }
    });
    return finite;
}

Mapping removal(const bss_model &model, const std::vector<Index> &rows) {
    const Index chosen = std::ssize(rows);
    const Index channels = model.unmixing.cols();
    const auto unmixing = Matrix<>::from(
        chosen, channels, [&](Index i, Index j) { return model.unmixing(rows[i], j); });
    const auto mixing = Matrix<>::from(channels, chosen,
                                       [&](Index i, Index j) { return model.mixing(i, rows[j]); });
    // Two thin products are cheaper than a square one, once that pays for going through tiles.
    if (chosen > 0 && 2 * chosen + 48 < channels) {
        return {unmixing, centring(unmixing, model.mean), mixing};
    }
    const Matrix<> projection = mixing * unmixing;
    return {Matrix<>::identity(channels) - projection, centring(-1.0 * projection, model.mean)};
}

void map_samples(bss_context &context, const bss_model &model, const Mapping &mapping,
                 const bss_view *in, const char *in_name, const bss_buffer *out,
                 const char *out_name) {
    const Index size = parts(model.is_complex);
    const Index out_rows = mapping.output_rows() / size;
    const Index samples = checked_view(in, in_name).cols;
    const bss_view target = as_view(checked_buffer(out, out_name));
    require_shape(*in, in_name, mapping.matrix.cols() / size, samples, model.is_complex);
    require_shape(target, out_name, out_rows, samples, model.is_complex);
    if (overlap(*in, target)) {
        throw Error(BSS_ERROR_ARGUMENT, out_name, " overlaps ", in_name);
    }
    const bool in_floats =
        (is_single_type(in->type) || in->type == BSS_I16) && is_single_type(out->type);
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
        const Matrix<> &unmixing = required(model, "model").unmixing;
        const Mapping mapping{unmixing, centring(unmixing, model->mean)};
        map_samples(*context, *model, mapping, x, "x", sources, "sources");
    });
}

bss_status bss_inverse_transform(bss_context *context, const bss_model *model,
                                 const bss_view *sources, const bss_buffer *x) {
    return guarded(context, [&] {
        const Mapping mapping{required(model, "model").mixing, model->mean};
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
        map_samples(*context, *model, removal(*model, rows), x, "x", cleaned, "cleaned");
    });
}
