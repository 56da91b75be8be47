// Numbers that one thread posts and any other may read. It is a sequence lock: the writer never
// waits, and a reader tries again if a posting overlapped its copy.
#pragma once

#include "numerics/matrix.hpp"

#include <atomic>
#include <thread>

namespace bss {

class Bulletin {
  public:
    explicit Bulletin(Index size) : values_(size) {}

    bool is_blank() const { return edition_.load(std::memory_order_acquire) < 2; }

    // Posts the parts one after another.
    void post(std::span<const std::span<const double>> parts) noexcept {
        const std::uint64_t edition = edition_.load(std::memory_order_relaxed);
        edition_.store(edition + 1, std::memory_order_relaxed);
        auto place = values_.begin();
        for (const auto part : parts) {
            for (const double value : part) {
                place++->store(value, std::memory_order_release);
            }
        }
        edition_.store(edition + 2, std::memory_order_release);
    }

    Vector read() const {
        Vector copy(values_.size());
        while (true) {
            const std::uint64_t edition = edition_.load(std::memory_order_acquire);
            for (std::size_t k = 0; k < copy.size(); ++k) {
                copy[k] = values_[k].load(std::memory_order_acquire);
            }
            if (edition % 2 == 0 && edition == edition_.load(std::memory_order_relaxed)) {
                return copy;
            }
            std::this_thread::yield();
        }
    }

  private:
    static_assert(std::atomic<double>::is_always_lock_free);

    std::atomic<std::uint64_t> edition_ = 0; // odd during a posting
    std::vector<std::atomic<double>> values_;
};

} // namespace bss
