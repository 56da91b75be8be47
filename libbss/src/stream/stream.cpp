#include "src/stream/stream.hpp"

#include "numerics/dispatch.hpp"
#include "src/array.hpp"
#include "src/convert.hpp"
#include "src/parts.hpp"

#include <numeric>
#include <utility>

using namespace bss;

namespace {

constexpr Index stretch = Gate::stretch;
static_assert(stretch % length_multiple == 0);

// The lengths of an estimate's arrays, in the order of bss_estimate.
std::array<std::size_t, 5> estimate_sizes(const bss_model &like) {
    const auto m = static_cast<std::size_t>(like.channels());
    const auto n = static_cast<std::size_t>(like.components());
    const auto size = static_cast<std::size_t>(parts(like.is_complex));
    return {size * m, size * n * m, size * m * m, n, 1};
}

Index total_size(const bss_model &like) {
    const auto sizes = estimate_sizes(like);
    return static_cast<Index>(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
}

bool has_nonzero(const Matrix<> &m, Index row) {
    return std::any_of(m.row(row), m.row(row) + m.cols(), [](double entry) { return entry != 0; });
}

Gate gate_for(const bss_model &start, double memory) {
    std::vector<char> flat(start.channels());
    for (Index i = 0; i < start.channels() && start.report.samples > 0; ++i) {
        flat[i] = !has_nonzero(start.mixing, i);
    }
    return {std::move(flat), static_cast<double>(start.report.samples), memory};
}

// Sets the mixing matrix, explained variance and rank, which rows of zeros take no part in.
void complete(bss_model &model, const Matrix<> &covariance) {
    std::vector<Index> live;
    for (Index row = 0; row < model.unmixing.rows(); ++row) {
        if (has_nonzero(model.unmixing, row)) {
            live.push_back(row);
        }
    }
    model.report.rank = std::ssize(live) / parts(model.is_complex);
    model.report.explained_variance.resize(model.components());
    model.mixing = Matrix<>(model.unmixing.cols(), model.unmixing.rows());
    if (live.empty()) {
        return;
    }
    const auto live_rows =
        Matrix<>::from(std::ssize(live), model.unmixing.cols(),
                       [&](Index i, Index j) { return model.unmixing(live[i], j); });
    const bss_model of_live = model_of(model.is_complex, {}, live_rows, covariance);
    for (Index k = 0; k < std::ssize(live); ++k) {
        for (Index i = 0; i < model.mixing.rows(); ++i) {
            model.mixing(i, live[k]) = of_live.mixing(i, k);
        }
        if (k < model.report.rank) {
            model.report.explained_variance[live[k]] = of_live.report.explained_variance[k];
        }
    }
}

} // namespace

bss_stream::bss_stream(const StreamSetup &setup, Index memory_budget)
    : learner_(setup.open(memory_budget)), first_model_(setup.first_model()),
      bulletin_(total_size(first_model_)), mean_(first_model_.mean),
      unmixing_(first_model_.unmixing), centered_(unmixing_.cols(), stretch),
      outputs_(unmixing_.rows(), stretch), gate_(gate_for(first_model_, learner_.memory)),
      filling_(centered_), waiting_(centered_) {
    simd_index(); // its first call takes a lock, which a push may not
    const Index rows = unmixing_.cols();
    const Index length = round_up(learner_.update, BSS_TILE_MULTIPLE);
    block_memory_.reserve((rows + 1) * length * Index{sizeof(double)});
    auto *const weights = block_memory_.as<double>();
    std::fill_n(weights, (rows + 1) * length, 0);
    std::fill_n(weights, learner_.update, 1);
    block_ = {.size = sizeof(bss_tile),
              .data = weights + length,
              .scratch = nullptr,
              .weights = weights,
              .rows = rows,
              .length = length,
              .stride = length,
              .first = 0,
              .unweighted = 0};
}

std::optional<Index> bss_stream::find_bad_stretch(const bss_view &x) noexcept {
    for (Index first = 0; first < x.cols; first += stretch) {
        const Index count = std::min(stretch, x.cols - first);
        load_columns(x, first, count, nullptr, nullptr, centered_.real_rows());
        for (Index row = 0; row < centered_.rows(); ++row) {
            if (!all_finite({centered_.row(row), static_cast<std::size_t>(count)})) {
                return first;
            }
        }
    }
    return std::nullopt;
}

void bss_stream::push(const bss_view &x, const bss_buffer *sources) noexcept {
    const bool learning = !frozen_.load(std::memory_order_relaxed);
    for (Index first = 0; first < x.cols;) {
        const Index count = std::min(x.cols - first, learning ? stretch - filled_ : stretch);
        if (sources != nullptr) {
            write_sources(x, first, count, *sources);
        }
        if (learning) {
            load_columns(x, first, count, nullptr, nullptr, filling_.real_rows().shifted(filled_));
            filled_ += count;
            if (filled_ == stretch) {
                end_stretch();
            }
        }
        first += count;
    }
}

void bss_stream::write_sources(const bss_view &x, Index first, Index count,
                               const bss_buffer &sources) {
    load_columns(x, first, count, mean_.data(), nullptr, centered_.real_rows());
    multiply(unmixing_.real_rows(), centered_.real_rows(), round_up(count, length_multiple),
             outputs_.real_rows());
    store_columns(outputs_.real_rows(), sources, first, count);
}

void bss_stream::end_stretch() {
    const Gate::Verdict verdict = gate_.judge(filling_.real_rows());
    if (verdict == Gate::Verdict::restart) {
        learner_.forget(learner_.self);
        block_filled_ = 0;
    }
    const Rows<double> block{static_cast<double *>(block_.data), block_.rows, block_.stride};
    for (Index taken = 0; verdict == Gate::Verdict::admit && taken < stretch;) {
        const Index count = std::min(stretch - taken, learner_.update - block_filled_);
        for (Index row = 0; row < block.count; ++row) {
            std::copy_n(waiting_.row(row) + taken, count, block[row] + block_filled_);
        }
        taken += count;
        block_filled_ += count;
        if (block_filled_ == learner_.update) {
            learn_block();
        }
    }
    std::swap(filling_, waiting_);
    filled_ = 0;
}

void bss_stream::learn_block() {
    bss_estimate estimate{};
    learner_.learn(learner_.self, &block_, &estimate);
    block_.first += std::exchange(block_filled_, 0);

    const auto sizes = estimate_sizes(first_model_);
    const std::array<std::span<const double>, 5> arrays{{{estimate.mean, sizes[0]},
                                                         {estimate.unmixing, sizes[1]},
                                                         {estimate.covariance, sizes[2]},
                                                         {estimate.kurtosis, sizes[3]},
                                                         {&estimate.samples, sizes[4]}}};
    if (!std::all_of(arrays.begin(), arrays.begin() + 3, all_finite)) {
        learner_.forget(learner_.self);
        return;
    }
    bulletin_.post(arrays);

    const Index size = parts(is_complex());
    for (Index row = 0; row < size * channels(); ++row) {
        mean_[row] = estimate.mean[row % channels() * size + row / channels()];
    }
    if (is_complex()) {
        write_acting_on_parts(reinterpret_cast<const Complex *>(estimate.unmixing), unmixing_);
    } else {
        write_acting_on_parts(estimate.unmixing, unmixing_);
    }
}

bss_model bss_stream::model() const {
    if (bulletin_.is_blank()) {
        return first_model_;
    }
    const Vector posted = bulletin_.read();
    std::array<Vector, 5> arrays;
    const auto sizes = estimate_sizes(first_model_);
    for (std::size_t k = 0, at = 0; k < arrays.size(); at += sizes[k++]) {
        arrays[k].assign(posted.data() + at, posted.data() + at + sizes[k]);
    }
    const auto &[mean, unmixing, covariance, kurtosis, samples] = arrays;

    bss_model model;
    model.is_complex = is_complex();
    model.names = first_model_.names;
    model.mean = vector_from_entries(mean, is_complex());
    model.unmixing = matrix_from_entries(unmixing.data(), components(), channels(), is_complex());
    model.report.pipeline = first_model_.report.pipeline;
    model.report.samples = std::llround(samples.front());
    model.report.kurtosis = kurtosis;
    complete(model, matrix_from_entries(covariance.data(), channels(), channels(), is_complex()));
    return model;
}
