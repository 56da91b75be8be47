#include "source.hpp"

namespace bss::cli {

// The library copies each block at once, so a block should still be in the core's own cache.
constexpr Index values_per_block = 1 << 16;

Source::Source(const Dataset &data, const Ranks &ranks)
    : stretches_(data.stretches(values_per_block, ranks.rank(), ranks.count())),
      known_gapless_(stretches_.size()), width_(data.channels() * (data.complex() ? 2 : 1)),
      single_(data.single()) {}

void Source::filter_above(double cutoff, const Ranks &ranks) {
    std::vector<double> sums(width_ + 1); // the last counts the rows
    ranks.together([&] {
        for (std::size_t position = 0; position < stretches_.size(); ++position) {
            load(position);
            fill_rows(block_, gaps_, 0);
            block_.visit([&](auto *values) {
                for (Index row = 0; row < block_.rows; ++row, values += width_) {
                    std::transform(values, values + width_, sums.begin(), sums.begin(),
                                   std::plus());
                }
            });
            sums.back() += double(block_.rows - std::ssize(gaps_));
        }
    });
    ranks.sum(sums);
    std::vector<double> means(width_);
    for (Index k = 0; k < width_; ++k) {
        // An infinite sample is left for the library to find and name.
        means[k] = std::isfinite(sums[k]) ? sums[k] / std::max(sums.back(), 1.0) : 0;
    }
    highpass_.emplace(cutoff, std::move(means));
}

std::int32_t Source::read(void *self, bss_block *block) noexcept {
    auto &source = *static_cast<Source *>(self);
    try {
        *block = source.next();
        return 0;
    } catch (...) {
        source.failure_ = std::current_exception();
        return 1;
    }
}

std::int32_t Source::rewind(void *self) noexcept {
    static_cast<Source *>(self)->position_ = 0;
    return 0;
}

void Source::rethrow_failure() const {
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void Source::load(std::size_t position) {
    stretches_[position].read(block_);
    if (block_.single() && !single_) { // beside a recording in double precision
        const Block narrow = block_;
        block_.reshape(narrow.rows, narrow.channels, narrow.complex, false);
        for (Index k = 0; k < narrow.channels; ++k) {
            block_.copy_channel(k, narrow, k);
        }
    }
    gaps_.clear();
    if (!known_gapless_[position]) {
        find_gaps(block_, gaps_);
        known_gapless_[position] = gaps_.empty();
    }
}

bss_block Source::next() {
    if (position_ == stretches_.size()) {
        return {};
    }
    const bool starts_segment = position_ == 0 || stretches_[position_].first == 0;
    load(position_++);
    weights_.assign(gaps_.empty() ? 0 : block_.rows, 1);
    for (const Index row : gaps_) {
        weights_[row] = 0;
    }
    if (highpass_) {
        filter(*highpass_, starts_segment);
    }
    return {.samples = block_.view(),
            .weights =
                weights_.empty() ? bss_view{} : bss_planar(weights_.data(), BSS_U8, 1, block_.rows),
            .starts_segment = starts_segment ? 1 : 0};
}

void Source::filter(Highpass &highpass, bool starts_segment) {
    if (starts_segment) {
        highpass.restart();
    }
    block_.visit([&](auto *values) {
        for (Index row = 0; row < block_.rows; ++row) {
            if (weights_.empty() || weights_[row] != 0) {
                highpass.filter(values + row * width_);
            } else {
                highpass.restart();
            }
        }
    });
}

} // namespace bss::cli
