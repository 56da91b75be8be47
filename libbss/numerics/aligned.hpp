// Uninitialised memory on cache-line boundaries, for tiles and other operands of the kernels.
#pragma once

#include "numerics/error.hpp"

#include <memory>

namespace bss {

inline constexpr Index cache_line = 64;

class AlignedBytes {
  public:
    AlignedBytes() = default;
    explicit AlignedBytes(Index bytes) { reserve(bytes); }

    // Growing discards the contents.
    void reserve(Index bytes);
    Index capacity() const { return capacity_; }

    template <class T> T *as() const { return static_cast<T *>(start_); }

  private:
    struct Free {
        void operator()(void *block) const { ::operator delete(block); }
    };

    std::unique_ptr<void, Free> block_;
    void *start_ = nullptr;
    Index capacity_ = 0;
};

} // namespace bss
