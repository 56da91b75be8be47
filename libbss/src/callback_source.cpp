// Samples pulled from a callback. Blocks are copied into a window, so that passes do not depend on
// how the samples were cut into blocks.
#include "numerics/aligned.hpp"
#include "src/convert.hpp"
#include "src/source.hpp"

#include <cstring>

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
        // A window that has every sample taken so far can be used again.
        if (held_ < taken_) {
            restart();
        }
    }

    std::span<const Run> window(const Selection &wanted, Index history) override {
        drop_before(wanted.first - history);
        reserve(held_ + history + wanted.columns() +
                (wanted.count - 1) * std::min(history, wanted.step));
        for (Index piece = 0; piece < wanted.count; ++piece) {
            const Index begin = wanted.first + piece * wanted.step;
            take_until(begin - history, false);
            take_until(begin + wanted.length, true);
        }
        if (samples_ >= 0 && taken_ >= samples_ && (taken_ > samples_ || find_samples())) {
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
        held_ = taken_ = block_position_ = 0;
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

    void take_until(Index end, bool keep) {
        while (taken_ < end && find_samples()) {
            const Index count = std::min(end - taken_, stretch_.end - stretch_.begin);
            if (keep) {
                append(count);
            }
            taken_ += count;
            stretch_.begin += count;
            follows_ = keep;
        }
    }

    void append(Index count) {
        if (!follows_ || runs_.empty()) {
            runs_.push_back(
                {&view_, nullptr, held_, 0, taken_, -1, block_position_ + stretch_.begin});
        }
        Run &run = runs_.back();
        copy_columns(block_.samples, stretch_.begin, count, view_, held_);
        if (stretch_.all_ones) {
            std::fill_n(&weights_[held_], count, 1.0);
        } else {
            load_columns(block_.weights, stretch_.begin, count, nullptr, nullptr,
                         Rows<double>{&weights_[held_], 1, 0});
            run.weights = &weight_view_;
        }
        run.length += count;
        held_ += count;
    }

    void drop_before(Index first) {
        std::erase_if(runs_, [&](const Run &run) { return run.end() <= first; });
        if (runs_.empty()) {
            held_ = 0;
            return;
        }
        Run &oldest = runs_.front();
        const Index cut = std::max<Index>(0, first - oldest.first);
        oldest.column += cut;
        oldest.first += cut;
        oldest.position += cut;
        oldest.length -= cut;
        const Index dropped = oldest.column;
        held_ -= dropped;
        copy_columns(view_, dropped, held_, view_, 0);
        std::memmove(weights_.data(), &weights_[dropped], held_ * sizeof(double));
        for (Run &run : runs_) {
            run.column -= dropped;
        }
    }

    void reserve(Index columns) {
        if (channels_ <= 0 || columns <= view_.cols) {
            return;
        }
        const Index capacity = round_up(columns, cache_line) + cache_line;
        AlignedBytes larger(capacity * channels_ * element_size(type_));
        const bss_view view =
            (planar_ ? bss_planar : bss_interleaved)(larger.as<void>(), type_, channels_, capacity);
        if (held_ > 0) {
            copy_columns(view_, 0, held_, view, 0);
        }
        storage_ = std::move(larger);
        view_ = view;
        weights_.resize(capacity);
        weight_view_ = bss_planar(weights_.data(), BSS_F64, 1, capacity);
    }

    bss_read_fn read_;
    bss_rewind_fn rewind_;
    void *user_;

    bss_block block_{};
    Index block_position_ = 0;
    Stretch stretch_{}; // what is left of the block's current stretch
    bool follows_ = false;

    Index taken_ = 0; // samples, since the rewind
    Index held_ = 0;  // columns of the window that are in use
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
