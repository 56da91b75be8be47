#include "src/survey.hpp"

#include "src/convert.hpp"
#include "src/parts.hpp"

#include <bit>
#include <limits>

namespace bss {
namespace {

// Sums of y y', then of y, then of the squared weights and of the weights that are not 0 or 1.
void add_moments(void *, const bss_tile *tile, double *sums) {
    const Index n = tile->rows;
    const Rows<double> y{static_cast<double *>(tile->data), n, tile->stride};
    const Rows<const double> weights{static_cast<const double *>(tile->weights), 1, 0};
    Rows<double> weighted = y;
    if (tile->unweighted == 0) {
        weighted.data = static_cast<double *>(tile->scratch);
        for (Index i = 0; i < n; ++i) {
            multiply_elements(y[i], weights[0], tile->length, weighted[i]);
        }
        sums[n * n + n + 1] += 1;
    }
    add_products(weighted, y, tile->length, {sums, n, n}, Part::lower);
    add_products(y, weights, tile->length, {sums + n * n, n, 1});
    add_products(weights, weights, tile->length, {sums + n * n + n, 1, 1});
}

struct Moments {
    Vector sums;
    Index rows;
    double weight;

    Moments(Engine &engine, Index n) : sums(n * n + n + 2), rows(n) {
        bss_pass pass{};
        pass.kernel = add_moments;
        pass.sums = std::ssize(sums);
        pass.scratch_rows = n;
        pass.cost = static_cast<double>(n * n) / 2;
        weight = engine.run(pass, {}, sums.data());
    }

    double product(Index i, Index j) const { return sums[std::max(i, j) * rows + std::min(i, j)]; }
    double total(Index i) const { return sums[rows * rows + i]; }
    double squared_weight() const { return sums[rows * rows + rows]; }
    bool weighted() const { return sums.back() > 0; }
};

// The place value of the last bit that is set in a number.
double last_bit(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
    const bool is_power_of_two = bits << 12 == 0;
    return std::abs(value) - (is_power_of_two ? 0 : std::bit_cast<double>(bits & (bits - 1)));
}

// What the first few samples of each row show.
struct Probe {
    Vector centre; // near enough to the mean that large offsets do not cancel in the sums
    Vector grain; // the binary step that they were rounded to, or 0 if they vary too little to tell

    Probe(Source &source, Index rows) : centre(rows), grain(rows) {
        constexpr Index wanted = 64;
        Matrix<> first(rows, wanted);
        Index count = 0;
        source.rewind();
        for (const Run &run : source.window({0, wanted}, 0)) {
            const Index taken = std::min(run.length, wanted - count);
            load_columns(*run.samples, run.column, taken, nullptr, nullptr,
                         Rows<double>{first.data() + count, rows, wanted});
            if ((count += taken) == wanted) {
                break;
            }
        }
        for (Index r = 0; r < rows && count > 0; ++r) {
            const double *x = first.row(r);
            double spread = 0; // about the first, so that a constant is its own mean exactly
            double finest = std::numeric_limits<double>::max();
            Index changes = 0;
            for (Index t = 1; t < count; ++t) {
                spread += x[t] - x[0];
                finest = x[t] != 0 ? std::min(finest, last_bit(x[t])) : finest;
                changes += x[t] != x[t - 1];
            }
            centre[r] = x[0] + spread / static_cast<double>(count);
            grain[r] = changes >= wanted / 4 ? finest : 0;
        }
    }
};

[[noreturn]] void explain_non_finite(Source &source) {
    source.rewind();
    const Index size = std::min<Index>(source.window_limit(), source.samples());
    for (Index begin = 0; begin < source.samples(); begin += size) {
        for (const Run &run : source.window({begin, size}, 0)) {
            const auto [channel, column] = find_non_finite(*run.samples, run.column, run.length);
            if (column >= 0) {
                const Complex value = element(*run.samples, channel, column);
                throw Error(BSS_ERROR_DATA, "channel ", channel, " is ",
                            std::isnan(value.real() + value.imag()) ? "NaN" : "infinite",
                            " at sample ", run.position + (column - run.column),
                            run.segment >= 0 ? text(" of segment ", run.segment) : "",
                            " (counted from 0); repair it, or give that sample the weight 0");
            }
        }
    }
    throw Error(BSS_ERROR_DATA, "the samples or weights are too large: their squares overflow");
}

// The variance of the error in one real number of a channel.
double rounding_noise(Index type, Index channels, double mean, double variance, double grain,
                      double step) {
    constexpr double float_step = std::numeric_limits<float>::epsilon();
    // Recordings have often been through float arithmetic, such as an average over the channels,
    // even if they come as doubles.
    const double arithmetic =
        static_cast<double>(2 * std::max<Index>(channels, 8)) * square(float_step) * variance;
    const double storage =
        std::abs(mean) *
        (is_single_type(type) ? float_step : std::numeric_limits<double>::epsilon());
    // A coarse grain is more likely exact data, such as +1 and -1, than rounding.
    const double believable = 256 * grain <= std::sqrt(variance) ? grain : 0;
    return (arithmetic + square(std::max({storage, believable, step}))) / 12;
}

} // namespace

void require_enough_samples(Index channels, Index samples) {
    const char *hint = "; if each row is a sample, transpose the array";
    if (samples == 0 || channels < 1) {
        throw Error(BSS_ERROR_DATA,
                    channels == 0 && samples != 0
                        ? "there are no channels"
                        : "there are no samples to fit, or every sample has weight zero");
    }
    if (samples > 0 && samples <= channels) {
        throw Error(BSS_ERROR_DATA,
                    "too few samples: a fit needs more samples than channels, but has ", samples,
                    " sample", samples > 1 ? "s" : "", " of ", channels, " channel",
                    channels > 1 ? "s" : "", samples < channels ? hint : "");
    }
    if (channels > max_channels) {
        throw Error(BSS_ERROR_MEMORY, channels, " channels are past the limit of ", max_channels,
                    hint);
    }
}

Survey survey(Engine &engine, Source &source, Collective &collective, Index channels, Index type,
              const Vector &steps) {
    const bool is_complex = is_complex_type(type);
    const Index rows = channels * parts(is_complex);
    const Probe probe(source, rows);
    engine.preparation = {probe.centre, Vector(rows, 1), {}};
    const Moments local(engine, rows);
    if (!all_finite(local.sums)) {
        explain_non_finite(source);
    }

    // Each rank has shifted by its own centre, so their means meet first, and their scatter after.
    enum { count, weight, squared_weight, weighted, means };
    Vector mine{static_cast<double>(source.samples()), local.weight, local.squared_weight(),
                local.weighted() ? 1.0 : 0.0};
    Vector drift(rows);
    for (Index r = 0; r < rows; ++r) {
        drift[r] = local.weight > 0 ? local.total(r) / local.weight : 0;
        mine.push_back(probe.centre[r] + drift[r]);
    }
    mine.insert(mine.end(), probe.grain.begin(), probe.grain.end());
    const Matrix<> all = collective.gather(mine);

    Survey result;
    Share &share = engine.share;
    double total_weight = 0;
    double total_squared = 0;
    Vector mean(rows);
    Vector grain(rows);
    for (Index rank = 0; rank < all.rows(); ++rank) {
        share.offset = rank == collective.rank() ? result.samples : share.offset;
        share.largest = std::max(share.largest, static_cast<Index>(all(rank, count)));
        share.weighted |= all(rank, weighted) > 0;
        result.samples += static_cast<Index>(all(rank, count));
        total_weight += all(rank, weight);
        total_squared += all(rank, squared_weight);
        for (Index r = 0; r < rows && all(rank, weight) > 0; ++r) {
            mean[r] += all(rank, weight) / total_weight * (all(rank, means + r) - mean[r]);
            grain[r] = std::max(grain[r], all(rank, means + rows + r));
        }
    }
    share.count = source.samples();
    require_enough_samples(channels, result.samples);
    if (!(total_squared > 0)) {
        throw Error(BSS_ERROR_DATA, "the weights are too small: their squares underflow");
    }
    result.effective_samples = total_weight / total_squared * total_weight;
    if (result.effective_samples <= static_cast<double>(channels)) {
        throw Error(BSS_ERROR_DATA,
                    "too few samples: the weights are so uneven that they count as ",
                    std::round(result.effective_samples), ", and a fit needs more than the ",
                    channels, " channels");
    }

    auto products = Matrix<>::from(rows, rows, [&](Index i, Index j) {
        const double apart = (mine[means + i] - mean[i]) * (mine[means + j] - mean[j]);
        return (local.product(i, j) + local.weight * (apart - drift[i] * drift[j])) / total_weight;
    });
    collective.sum(products.reals());
    result.covariance = covariance_from_products(products, is_complex);

    result.rounding.resize(channels);
    for (Index r = 0; r < rows; ++r) {
        const double variance = std::max(0.0, products(r, r));
        const double step = !steps.empty() ? steps[r % channels] : is_integer_type(type) ? 1 : 0;
        result.rounding[r % channels] +=
            rounding_noise(type, channels, mean[r], variance, grain[r], step);
        engine.preparation.deviation[r] = variance > 0 ? std::sqrt(variance) : 1;
    }
    engine.preparation.mean = std::move(mean);
    engine.preparation.weight_scale = static_cast<double>(result.samples) / total_weight;
    return result;
}

Matrix<> measure_covariance(Engine &engine, Collective &collective, Index rows, bool is_complex) {
    Moments moments(engine, rows);
    moments.sums.back() = moments.weight;
    collective.sum(moments.sums);
    if (!(moments.sums.back() > 0)) {
        throw Error(BSS_ERROR_DATA, "no segment is longer than the filter");
    }
    return covariance_from_products(Matrix<>::from(rows, rows,
                                                   [&](Index i, Index j) {
                                                       return moments.product(i, j) /
                                                              moments.sums.back();
                                                   }),
                                    is_complex);
}

} // namespace bss
