#include "src/tiles.hpp"

#include "src/convert.hpp"

namespace bss {
namespace {

// Float arithmetic leaves errors 80 dB down if no output magnifies the channels more than this.
constexpr double harmless_gain = 1000;

template <class Real> void clear_columns(Rows<Real> rows, Index begin, Index end) {
    for (Index r = 0; r < rows.count && begin < end; ++r) {
        std::fill(rows[r] + begin, rows[r] + end, Real{0});
    }
}

bool suits_floats(const Matrix<> &on_unit_channels) {
    for (Index i = 0; i < on_unit_channels.rows(); ++i) {
        double gain = 0;
        for (Index j = 0; j < on_unit_channels.cols(); ++j) {
            gain += square(on_unit_channels(i, j));
        }
        if (!(gain <= square(harmless_gain))) {
            return false;
        }
    }
    return true;
}

} // namespace

template <class Real>
TileMaker<Real>::TileMaker(const Preparation &preparation, const Matrix<> &matrix, Index columns)
    : preparation_(preparation), channel_rows_(std::ssize(preparation.mean)),
      output_rows_(matrix.size() > 0 ? matrix.rows() : channel_rows_),
      stride_(tile_stride<double>(columns + preparation.filter_order() + length_multiple)) {
    if (std::is_same_v<Real, float> && preparation.taps.empty() && matrix.size() > 0) {
        const auto on_unit_channels =
            Matrix<>::from(output_rows_, channel_rows_, [&](Index i, Index j) {
                return matrix(i, j) * preparation.deviation[j];
            });
        if (suits_floats(on_unit_channels)) {
            quick_ = Factor<float>(on_unit_channels);
            for (const double deviation : preparation.deviation) {
                scale_.push_back(1 / deviation);
            }
            return;
        }
    }
    exact_ = Factor<double>(matrix);
}

template <class Real> Index TileMaker<Real>::workspace_bytes() const {
    return (channel_rows_ + output_rows_ + 2) * stride_ * sizeof(double);
}

// With its rows one sample apart, a signal is the matrix that the reversed taps multiply.
template <class Real>
void TileMaker<Real>::filter(const Run &run, Index column, Index count, Rows<double> unfiltered,
                             Rows<double> filtered) const {
    const Vector &taps = preparation_.taps;
    const Index order = preparation_.filter_order();
    const Index padded = round_up(count, length_multiple);
    load_columns(*run.samples, column - order, order + count, preparation_.mean.data(), nullptr,
                 filtered);
    for (Index r = 0; r < channel_rows_; ++r) {
        std::fill(std::copy_n(filtered[r], order + count, unfiltered[0]),
                  unfiltered[0] + order + padded, 0);
        multiply(Rows<const double>{taps.data(), 1, 0},
                 Rows<const double>{unfiltered[0] + order, order + 1, -1}, padded,
                 filtered.slice(r, 1));
    }
}

template <class Real>
template <class Work>
bool TileMaker<Real>::gather(std::span<const Run> runs, const Selection &selection,
                             Rows<Work> centred, Rows<double> unfiltered, Real *weights) const {
    const Index order = preparation_.filter_order();
    const double *scale = scale_.empty() ? nullptr : scale_.data();
    const auto unit_weight = static_cast<Real>(preparation_.weight_scale);
    bool unweighted = unit_weight == 1;
    Index filled = 0;
    const auto skip_to = [&](Index column) {
        clear_columns(centred, filled, column);
        std::fill(weights + filled, weights + column, Real{0});
    };

    for (Index piece = 0; piece < selection.count; ++piece) {
        const Index begin = selection.first + piece * selection.step;
        const Index end = begin + selection.length;
        for (auto run = run_holding(runs, begin); run != runs.end() && run->first < end; ++run) {
            // The first samples of a run only prime the filter.
            const Index first = std::max(begin, run->first + order);
            const Index count = std::min(end, run->end()) - first;
            if (count <= 0) {
                continue;
            }
            const Index at = piece * selection.length + (first - begin);
            const Index column = run->column + (first - run->first);
            skip_to(at);
            if (preparation_.taps.empty()) {
                load_columns(*run->samples, column, count, preparation_.mean.data(), scale,
                             centred.shifted(at));
            } else if constexpr (std::is_same_v<Work, double>) {
                filter(*run, column, count, unfiltered, centred.shifted(at));
            }
            if (run->weights != nullptr) {
                load_columns(*run->weights, column, count, nullptr, &preparation_.weight_scale,
                             Rows<Real>{weights + at, 1, 0});
                unweighted = false;
            } else {
                std::fill_n(weights + at, count, unit_weight);
            }
            filled = at + count;
        }
    }
    skip_to(selection.columns());
    return unweighted;
}

template <class Real>
bool TileMaker<Real>::make(std::span<const Run> runs, const Selection &selection, void *workspace,
                           Rows<Real> tile, Real *weights) const {
    const Index columns = selection.columns();
    const Rows<double> centred{static_cast<double *>(workspace), channel_rows_, stride_};
    const Rows<double> spare{centred[channel_rows_], output_rows_, stride_};
    if constexpr (std::is_same_v<Real, float>) {
        if (!quick_.is_identity()) {
            const Rows<float> unit{static_cast<float *>(workspace), channel_rows_,
                                   tile_stride<float>(columns)};
            const bool unweighted = gather(runs, selection, unit, spare, weights);
            multiply(quick_, unit, columns, tile);
            return unweighted;
        }
    }
    if (exact_.is_identity() && preparation_.taps.empty()) {
        return gather(runs, selection, tile, spare, weights);
    }

    const bool unweighted = gather(runs, selection, centred, spare, weights);
    Rows<double> result = centred;
    if (!exact_.is_identity()) {
        if constexpr (std::is_same_v<Real, double>) {
            multiply(exact_, centred, columns, tile);
            return unweighted;
        }
        multiply(exact_, centred, columns, result = spare);
    }
    load_columns({result.data, BSS_F64, result.count, columns, stride_, 1}, 0, columns, nullptr,
                 nullptr, tile);
    return unweighted;
}

template class TileMaker<float>;
template class TileMaker<double>;

} // namespace bss
