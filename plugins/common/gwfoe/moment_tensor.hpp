// The distinct fourth moments of some signals, laid out so that a round of turns is one quick pass.
//
// Four tables a <= b <= c <= d of the tournament make a block of 2 x 2 x 2 x 2 moments, which turns
// mix only among themselves. A sweep so costs n^5 / 24 steps, where the paper's (13) takes n^6 / 8.
#pragma once

#include "common/gwfoe/sweep.hpp"

namespace bss::gwfoe {

class MomentTensor {
  public:
    // Fails if the tensor is past the job's budget. Nothing allocates afterwards.
    MomentTensor(Job &job, Index signals);

    static double bytes(Index signals);

    // Where E[y_i y_j y_k y_l] is kept between sweeps, for indices in any order.
    static Index position(Index i, Index j, Index k, Index l);
    double &operator[](Index position) { return entries_[position]; }

    // Calls visit(i, j, k, l, moment), which may change the moment, for i <= j <= k <= l.
    template <class Visit> void for_each(Visit visit) {
        for (Index l = 0; l < signals_; ++l) {
            for (Index k = 0; k <= l; ++k) {
                for (Index j = 0; j <= k; ++j) {
                    for (Index i = 0; i <= j; ++i) {
                        visit(i, j, k, l, entries_[position(i, j, k, l)]);
                    }
                }
            }
        }
    }

    void scale(double factor);
    void clear() { std::fill(entries_.begin(), entries_.end(), 0); }

    // For Tournament::sweep.
    void measure(std::span<const Pair> pairs, std::span<PairMoments> moments) const;
    void turn(std::span<const Pair> pairs, std::span<const Turn> turns);

  private:
    Index signals_;
    Index tables_;
    Vector entries_;
    Vector turned_;
    std::vector<std::uint32_t> origins_; // where each entry is before the signals change seats
};

} // namespace bss::gwfoe
