#include "src/engine.hpp"

#include "numerics/linalg.hpp"

#include <numeric>

namespace bss {
namespace {

// Moving a value into a tile takes about as long as this many multiply-adds.
constexpr double cost_per_row = 12;

// outer * inner, where an empty matrix is the identity.
Matrix<> compose(const Matrix<> &outer, const Matrix<> &inner) {
    return outer.size() == 0 ? inner : inner.size() == 0 ? outer : outer * inner;
}

template <class Real> double total_weight(const Real *weights, Index length) {
    std::array<double, 8> totals{};
    for (Index t = 0; t < length; t += std::ssize(totals)) {
        for (std::size_t k = 0; k < totals.size(); ++k) {
            totals[k] += weights[t + k];
        }
    }
    return std::accumulate(totals.begin(), totals.end(), 0.0);
}

// A thread's tile: its rows, then the kernel's scratch, then the weights.
template <class Real> class TileSpace {
  public:
    TileSpace(const bss_pass &pass, Index rows, Index length)
        : pass_(pass), rows_(rows), lead_(round_up(pass.history, length_multiple)),
          stride_(tile_stride<Real>(lead_ + length)) {}

    Index lead() const { return lead_; }
    Index bytes() const { return (rows_ + pass_.scratch_rows + 1) * stride_ * sizeof(Real); }
    Rows<Real> rows(std::byte *workspace) const {
        return {reinterpret_cast<Real *>(workspace), rows_, stride_};
    }
    Real *weights(std::byte *workspace) const {
        return rows(workspace)[rows_ + pass_.scratch_rows];
    }

    void run_kernel(std::byte *workspace, Real *data, const Real *weights, Index length,
                    Index first, bool unweighted, double *sums) const {
        const bss_tile tile{.size = sizeof(bss_tile),
                            .data = data + lead_,
                            .scratch = rows(workspace)[rows_] + lead_,
                            .weights = weights + lead_,
                            .rows = rows_,
                            .length = length,
                            .stride = stride_,
                            .first = first,
                            .unweighted = unweighted};
        pass_.kernel(pass_.user, &tile, sums);
    }

  private:
    const bss_pass &pass_;
    Index rows_;
    Index lead_; // columns before the first
    Index stride_;
};

template <class Real>
Sweep plan(const bss_pass &pass, const Share &share, Index length, Index rows, double matrix_cost,
           Index workspace_bytes, const char *stage) {
    const double sample_cost = pass.cost + matrix_cost + cost_per_row * static_cast<double>(rows);
    return {.tiling = Tiling(share, length, pass.history > 0 ? 1 : pass.subsample),
            .sums = pass.sums,
            .tile_cost = sample_cost * static_cast<double>(length * sizeof(Real)) / sizeof(double),
            .workspace_bytes = workspace_bytes,
            .in_order = (pass.flags & BSS_PASS_IN_ORDER) != 0,
            .stage = stage};
}

} // namespace

bool Engine::suits_floats() const {
    const Index type = source_.type();
    return copy_.type == BSS_F32 ||
           (copy_.type == 0 && (is_single_type(type) || type == BSS_I16 || type == BSS_U8));
}

Index Engine::rows_of(const Matrix<> &matrix) const {
    return matrix.size() > 0 ? matrix.rows() : std::ssize(preparation.mean);
}

template <class Real>
double Engine::over_source(const bss_pass &pass, const Matrix<> &matrix, double *sums) {
    const Index rows = rows_of(matrix);
    const Index length = std::max(tile_length<Real>(std::max(rows, std::ssize(preparation.mean))),
                                  round_up(2 * pass.history, strip));
    const TileSpace<Real> space(pass, rows, length);
    const TileMaker<Real> maker(preparation, matrix, space.lead() + length);
    Sweep sweep = plan<Real>(pass, share, length, rows, static_cast<double>(matrix.size()),
                             space.bytes() + maker.workspace_bytes(), stage);
    sweep.source = &source_;
    sweep.history = space.lead() + preparation.filter_order();

    sweep.visit = [&](Index index, std::span<const Run> runs, std::byte *workspace,
                      double *partial) {
        const Rows<Real> tile = space.rows(workspace);
        Real *weights = space.weights(workspace);
        const auto run_tile = [&](std::span<const Run> from, const Selection &selection) {
            const bool unweighted =
                maker.make(from, selection, workspace + space.bytes(), tile, weights);
            const Index columns = selection.columns() - space.lead();
            space.run_kernel(workspace, tile.data, weights, columns,
                             share.offset + selection.first + space.lead(), unweighted, partial);
            return total_weight(weights + space.lead(), columns);
        };
        const Selection whole = sweep.tiling.select(index, source_.samples());
        if (pass.history == 0) {
            return whole.columns() > 0 ? run_tile(runs, whole) : 0;
        }
        // Each run gets a tile of its own, so that lags cannot reach into another.
        double weight = 0;
        const Index end = whole.first + whole.length;
        for (auto run = run_holding(runs, whole.first); run != runs.end() && run->first < end;
             ++run) {
            Run part = *run;
            part.length = std::min(end, run->end()) - run->first;
            const Index first = std::max(whole.first, part.first);
            weight += run_tile({&part, 1}, {first - space.lead(),
                                            space.lead() + round_up(part.end() - first, strip)});
        }
        return weight;
    };
    return sweeper_.run(sweep, sums);
}

template <class Real>
double Engine::over_copy(const bss_pass &pass, const Matrix<> &matrix, double *sums) {
    const Index rows = matrix.size() > 0 ? matrix.rows() : copy_.rows;
    const TileSpace<Real> space(pass, rows, copy_.length);
    const Factor<Real> factor(matrix);
    const bool in_place = (pass.flags & BSS_PASS_IN_PLACE) != 0;
    const Index origin = Tiling(share, copy_.length, 1).start(0);
    Sweep sweep = plan<Real>(pass, share, copy_.length, in_place ? 0 : rows,
                             static_cast<double>(matrix.size()), space.bytes(), stage);

    sweep.visit = [&](Index index, std::span<const Run>, std::byte *workspace, double *partial) {
        const Selection selection = sweep.tiling.select(index, share.count);
        const Rows<Real> tile = in_place ? copy_.tile<Real>(index) : space.rows(workspace);
        const Index length = selection.length;
        double weight = 0;
        for (Index piece = 0; piece < selection.count; ++piece) {
            const Index first = selection.first + piece * selection.step;
            const Rows<Real> stored = copy_.tile<Real>((first - origin) / copy_.length)
                                          .shifted((first - origin) % copy_.length);
            const Rows<Real> target = tile.shifted(piece * length);
            if (!factor.is_identity()) {
                multiply(factor, stored, length, target);
            } else if (!in_place) {
                for (Index r = 0; r < rows; ++r) {
                    std::copy_n(stored[r], length, target[r]);
                }
            }
            Real *weights = space.weights(workspace) + piece * length;
            if (copy_.has_weights) {
                std::copy_n(stored[stored.count], length, weights);
                weight += total_weight(weights, length);
            } else {
                const Index begin = std::max<Index>(0, -first);
                const Index end = std::min(length, share.count - first);
                std::fill(weights, weights + begin, Real{0});
                std::fill(weights + begin, weights + end, Real{1});
                std::fill(weights + end, weights + length, Real{0});
                weight += static_cast<double>(end - begin);
            }
        }
        space.run_kernel(workspace, tile.data, space.weights(workspace), selection.columns(),
                         share.offset + selection.first, !share.weighted, partial);
        return weight;
    };
    copy_.is_altered = in_place;
    return sweeper_.run(sweep, sums);
}

template <class Real> void Engine::make_copy(bool required) {
    drop_copy();
    WorkingCopy copy;
    copy.type = std::is_same_v<Real, float> ? BSS_F32 : BSS_F64;
    copy.rows = rows_of(unmixing_);
    copy.length = tile_length<Real>(copy.rows);
    copy.has_weights = share.weighted || !preparation.taps.empty();
    const Index tile_bytes =
        (copy.rows + copy.has_weights) * tile_stride<Real>(copy.length) * sizeof(Real);
    // By the largest share, so that all ranks choose alike.
    copy.bytes = (ceil_div(share.largest, copy.length) + 1) * tile_bytes;
    if (required) {
        budget_.require(static_cast<double>(copy.bytes));
    } else if (copy.bytes > budget_.left() / 4 * 3) {
        return;
    }

    const TileMaker<Real> maker(preparation, unmixing_, copy.length);
    const Index weight_bytes = copy.length * sizeof(Real);
    Sweep sweep =
        plan<Real>({}, share, copy.length, copy.rows, static_cast<double>(unmixing_.size()),
                   weight_bytes + maker.workspace_bytes(), stage);
    sweep.source = &source_;
    sweep.history = preparation.filter_order();
    sweep.visit = [&](Index index, std::span<const Run> runs, std::byte *workspace, double *) {
        const Rows<Real> tile = copy_.tile<Real>(index);
        maker.make(runs, sweep.tiling.select(index, share.count), workspace + weight_bytes, tile,
                   copy_.has_weights ? tile[tile.count] : reinterpret_cast<Real *>(workspace));
        return 0.0;
    };
    copy.tiles.reserve(sweep.tiling.tiles() * tile_bytes);
    copy_ = std::move(copy);
    budget_.hold(copy_.bytes);
    sweeper_.run(sweep, nullptr);
}

template <class Real>
double Engine::run_as(const bss_pass &pass, const Matrix<> &outer, double *sums) {
    const Index type = std::is_same_v<Real, float> ? BSS_F32 : BSS_F64;
    if ((pass.flags & BSS_PASS_IN_PLACE) != 0) {
        if (copy_.type != type || copy_.since.size() > 0) {
            make_copy<Real>(true);
        }
        return over_copy<Real>(pass, {}, sums);
    }
    drop_altered_copy();
    if ((pass.flags & BSS_PASS_REVISIT) != 0 && copy_.type != type && pass.history == 0) {
        make_copy<Real>(false);
    }
    return copy_.type == type && pass.history == 0
               ? over_copy<Real>(pass, compose(outer, copy_.since), sums)
               : over_source<Real>(pass, compose(outer, unmixing_), sums);
}

double Engine::run(const bss_pass &pass, const Matrix<> &outer, double *sums) {
    return pass.type == BSS_F32 ? run_as<float>(pass, outer, sums)
                                : run_as<double>(pass, outer, sums);
}

void Engine::apply(const Matrix<> &matrix) {
    unmixing_ = compose(matrix, unmixing_);
    drop_altered_copy();
    if (copy_.type != 0) {
        copy_.since = compose(matrix, copy_.since);
    }
}

void Engine::drop_altered_copy() {
    if (copy_.is_altered) {
        drop_copy();
    }
}

void Engine::drop_copy() {
    budget_.release(copy_.bytes);
    copy_ = {};
}

} // namespace bss
