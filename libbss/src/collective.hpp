// Keeps the ranks of a fit in step. Every exchange opens with a meeting of fixed size, which a rank
// that has failed attends instead of going on, so that its error reaches all and none waits for
// ever.
#pragma once

#include "numerics/matrix.hpp"

#include <exception>

namespace bss {

class Collective {
  public:
    Collective() = default;
    Collective(Index rank, Index ranks, bss_reduce_fn reduce, bss_broadcast_fn broadcast,
               void *user);

    Index rank() const { return rank_; }
    Index ranks() const { return ranks_; }

    void sum(std::span<double> values);
    // Replaces the values by the first rank's.
    void share(std::span<double> values);
    // Every rank's values, a row each.
    Matrix<> gather(const Vector &values);

    // Runs a fit. If it throws on any rank, it throws the same error on all.
    template <class Body> void together(Body body) {
        told_ = ranks_ == 1;
        agreed_ = nullptr;
        try {
            body();
            meet(0);
        } catch (...) {
            if (!told_) {
                const Failure failure = current_failure();
                meet(failure.status, failure.message);
            }
            // As it was told: on its way here, it may have gained the name of a blameless stage.
            if (agreed_) {
                std::rethrow_exception(agreed_);
            }
            throw;
        }
    }

  private:
    // `intent` is an error status, or else a number that tells exchanges apart.
    void meet(double intent, const char *message = "");
    void require_success(std::int32_t result);

    Index rank_ = 0;
    Index ranks_ = 1;
    bss_reduce_fn reduce_ = nullptr;
    bss_broadcast_fn broadcast_ = nullptr;
    void *user_ = nullptr;
    Vector intents_;   // allocated ahead, since running out of memory must be reported too
    bool told_ = true; // nothing is left to tell the other ranks
    std::exception_ptr agreed_;
};

} // namespace bss
