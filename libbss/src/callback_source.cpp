// Samples pulled from a callback. Blocks are copied into a window, so that passes do not depend on
// how the samples were cut into blocks.
#include "numerics/aligned.hpp"
#include "src/convert.hpp"
#include "src/source.hpp"

#include <cstring>
#include <utility>

namespace bss {
namespace {

// Between arrays of one type; `to` is planar or interleaved, and may be `from` moved to the left.
void copy_columns(const bss_view &from, Index first, Index count, const bss_view &to, Index at) {
    const Index size = element_size(from.type);
    const auto move = [&](Index row, Index t, Index elements) {
        std::memmove(const_cast<std::byte *>(address(to, row, at + t)),
                     address(from, row, first + t), elements * size);
    };
    const bool interleaved = from.row_stride == 1 && to.row_stride == 1;
    if (interleaved && from.col_stride == to.col_stride) {
        move(0, 0, count * from.rows);
        return;
    }
    const bool planar = from.col_stride == 1 && to.col_stride == 1;
    for (Index row = 0; row < (interleaved ? 1 : from.rows); ++row) {
        for (Index t = 0; t < (planar ? 1 : count); ++t) {
            move(row, t, planar ? count : interleaved ? from.rows : 1);
        }
    }
}

class CallbackSource final : public Source {
  public:
    CallbackSource(bss_read_fn read, bss_rewind_fn rewind, void *user)
        : read_(read), rewind_(rewind), user_(user) {
        restart();
    }

    Index window_limit() const override {
        constexpr Index window_bytes = 4 << 20;
        return window_bytes / std::max<Index>(sizeof(double), channels_ * element_size(type_));
    }

    void rewind() override {
        // While the window starts at the first sample, it can be used again.
        if (held_from_ > 0) {
            restart();
        }
    }

    std::span<const Run> window(Index begin, Index end, Index history) override {
        while (taken_ < begin && take(begin - taken_, begin - history)) {
        }
        keep_only(std::min(taken_, std::max(held_from_, begin - history)), end);
        while (taken_ < end && take(end - taken_, 0)) {
        }
        if (samples_ >= 0 && taken_ >= samples_ && (taken_ > samples_ || take(1, 0))) {
            changed();
        }
        return runs_;
    }

  private:
    void restart() {
        if (const std::int32_t code = rewind_(user_); code != 0) {
            throw Error(BSS_ERROR_IO, "the source could not be rewound (code ", code, ")");
        }
        runs_.clear();
        held_from_ = taken_ = block_position_ = 0;
        block_ = {};
        follows_ = false;
        read_block();
    }

    void read_block() {
        block_position_ += block_.samples.cols;
        block_ = {};
        if (const std::int32_t code = read_(user_, &block_); code != 0) {
            throw Error(BSS_ERROR_IO, "reading the source failed at sample ", block_position_,
                        " (code ", code, ")");
        }
        stretch_ = {0, 0, true};
        if (channels_ < 0 && (block_.samples.cols != 0 || block_.samples.rows > 0)) {
            channels_ = checked_view(&block_.samples, "a block").rows;
            type_ = block_.samples.type;
            planar_ = block_.samples.col_stride == 1 && block_.samples.row_stride != 1;
        }
        if (block_.samples.cols != 0) {
            require_like(checked_view(&block_.samples, "a block"), channels_, type_, "a block");
            block_.weights = checked_weights(block_.weights, block_.samples.cols);
            follows_ = follows_ && block_.starts_segment == 0;
        }
    }

    [[noreturn]] static void changed() {
        throw Error(BSS_ERROR_IO, "the source gave another number of samples after a rewind");
    }

    // Moves on to samples of nonzero weight; false at the end.
    bool find_samples() {
        while (stretch_.begin == stretch_.end && block_.samples.cols != 0) {
            if (stretch_.end == block_.samples.cols) {
                read_block();
            } else {
                const Index from = stretch_.end;
                stretch_ = next_stretch(block_.weights, from, block_position_);
                follows_ = follows_ && stretch_.begin == from;
            }
        }
        if (block_.samples.cols == 0 && samples_ >= 0 && samples_ != taken_) {
            changed();
        }
        samples_ = block_.samples.cols == 0 ? taken_ : samples_;
        return block_.samples.cols != 0;
    }

    // Takes up to `wanted` samples into the window, or skips them while they are before `needed`.
    bool take(Index wanted, Index needed) {
        if (!find_samples()) {
            return false;
        }
        Index count = std::min(wanted, stretch_.end - stretch_.begin);
        if (taken_ < needed) {
            count = std::min(count, needed - taken_);
            runs_.clear();
            held_from_ = taken_ + count;
        } else {
            keep_only(held_from_, taken_ + count);
            append(count);
        }
        taken_ += count;
        stretch_.begin += count;
        follows_ = true;
        return true;
    }

    void append(Index count) {
        const Index at = taken_ - held_from_;
        if (!follows_ || runs_.empty()) {
            runs_.push_back({&view_, nullptr, at, 0, taken_, -1, block_position_ + stretch_.begin});
        }
        Run &run = runs_.back();
        copy_columns(block_.samples, stretch_.begin, count, view_, at);
        if (stretch_.all_ones) {
            std::fill_n(weights_.data() + at, count, 1.0);
        } else {
            load_columns(block_.weights, stretch_.begin, count, nullptr, nullptr,
                         Rows<double>{weights_.data() + at, 1, 0});
            run.weights = &weight_view_;
        }
        run.length += count;
    }

    // Drops the samples before `first`, and makes room up to `end`.
    void keep_only(Index first, Index end) {
        if (channels_ <= 0 || (first == held_from_ && end - first <= view_.cols)) {
            return;
        }
        const Index dropped = first - held_from_;
        const bss_view old = view_;
        AlignedBytes old_storage;
        if (end - first > view_.cols) {
            const Index capacity = round_up(end - first, cache_line) + cache_line;
            old_storage =
                std::exchange(storage_, AlignedBytes(capacity * channels_ * element_size(type_)));
            view_ = (planar_ ? bss_planar : bss_interleaved)(storage_.as<void>(), type_, channels_,
                                                             capacity);
            weights_.resize(capacity);
            weight_view_ = bss_planar(weights_.data(), BSS_F64, 1, capacity);
        }
        if (taken_ > first) {
            copy_columns(old, dropped, taken_ - first, view_, 0);
            std::memmove(weights_.data(), &weights_[dropped], (taken_ - first) * sizeof(double));
        }
        std::erase_if(runs_, [&](const Run &run) { return run.end() <= first; });
        for (Run &run : runs_) {
            const Index cut = std::max<Index>(0, first - run.first);
            run.first += cut;
            run.position += cut;
            run.length -= cut;
            run.column = run.first - first;
        }
        held_from_ = first;
    }

    bss_read_fn read_;
    bss_rewind_fn rewind_;
    void *user_;

    bss_block block_{};
    Index block_position_ = 0;
    Stretch stretch_{}; // what is left of the block's current stretch
    bool follows_ = false;

    // The window holds the samples from held_from_ to taken_.
    Index held_from_ = 0;
    Index taken_ = 0;
    bool planar_ = false;
    AlignedBytes storage_;
    Vector weights_;
    bss_view view_{};
    bss_view weight_view_{};
    std::vector<Run> runs_;
};

} // namespace

std::unique_ptr<Source> callback_source(bss_read_fn read, bss_rewind_fn rewind, void *user) {
    if (read == nullptr || rewind == nullptr) {
        throw Error(BSS_ERROR_ARGUMENT, "the read or rewind callback is NULL");
    }
    return std::make_unique<CallbackSource>(read, rewind, user);
}

} // namespace bss
