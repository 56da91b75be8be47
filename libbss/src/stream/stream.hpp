// A live stream: it writes the outputs of each sample from the latest estimate, and feeds a
// learner.
//
// Estimates change only at fixed counts of samples, so the way that they are cut into pushes makes
// no difference.
#pragma once

#include "numerics/aligned.hpp"
#include "src/stream/bulletin.hpp"
#include "src/stream/gate.hpp"
#include "src/stream/setup.hpp"

#include <optional>

struct bss_stream {
  public:
    bss_stream(const bss::StreamSetup &setup, bss::Index memory_budget);

    bool is_complex() const { return first_model_.is_complex; }
    bss::Index channels() const { return first_model_.channels(); }
    bss::Index components() const { return first_model_.components(); }

    // The first of the block's stretches that holds a NaN or an infinity, by its first column.
    std::optional<bss::Index> find_bad_stretch(const bss_view &x) noexcept;

    // The arrays have been checked.
    void push(const bss_view &x, const bss_buffer *sources) noexcept;

    // These two may run on any thread, during a push too.
    void freeze(bool frozen) { frozen_.store(frozen, std::memory_order_relaxed); }
    bss_model model() const;

  private:
    struct OwnedLearner : bss_learner {
        explicit OwnedLearner(const bss_learner &opened) : bss_learner(opened) {}
        OwnedLearner(const OwnedLearner &) = delete;
        OwnedLearner &operator=(const OwnedLearner &) = delete;
        ~OwnedLearner() { destroy(self); }
    };

    void write_sources(const bss_view &x, bss::Index first, bss::Index count,
                       const bss_buffer &sources);
    void end_stretch();
    void learn_block();

    OwnedLearner learner_;
    bss_model first_model_; // until there is an estimate
    std::atomic<bool> frozen_ = false;
    bss::Bulletin bulletin_;

    // The latest estimate, in parts, and a stretch on its way through it.
    bss::Vector mean_;
    bss::Matrix<> unmixing_, centered_, outputs_;

    // Samples fill a stretch, wait until the gate has seen the next one, and then join a block.
    bss::Gate gate_;
    bss::Matrix<> filling_, waiting_;
    bss::Index filled_ = 0;
    bss::AlignedBytes block_memory_;
    bss_tile block_{};
    bss::Index block_filled_ = 0;
};
