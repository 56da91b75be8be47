// The bytes that a fit may still allocate.
#pragma once

#include "numerics/error.hpp"

namespace bss {

class Budget {
  public:
    explicit Budget(Index total) : total_(total) {}

    Index left() const { return total_ - held_; }
    void hold(Index bytes) { held_ += bytes; }
    void release(Index bytes) { held_ -= bytes; }

    void require(double bytes) const {
        if (!(bytes <= static_cast<double>(left()))) {
            throw Error(
                BSS_ERROR_MEMORY, "this needs ", bytes_text(bytes + static_cast<double>(held_)),
                " of memory, but the budget is ", bytes_text(static_cast<double>(total_)),
                "; raise it, or try 'auto' or fewer components: 'whiten(components=N) | ...'");
        }
    }

  private:
    Index total_;
    Index held_ = 0;
};

} // namespace bss
