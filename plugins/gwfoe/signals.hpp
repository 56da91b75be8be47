// The two forms of the outputs that a Tournament can turn. Each also gives the sums of
// add_source_moments for the outputs as they stand, which `rotation` makes of the state's.
#pragma once

#include "common/gwfoe/kernels.hpp"
#include "common/gwfoe/moment_tensor.hpp"

namespace bss::gwfoe {

// JO's: a working copy of the samples, which each round turns and measures in one pass.
class TurningSamples {
  public:
    explicit TurningSamples(Job &job) : job_(job) {}

    void measure(std::span<const Pair> pairs, std::span<PairMoments> moments);
    void turn(std::span<const Pair> pairs, std::span<const Turn> turns);
    Sums source_moments(const Matrix<> &rotation);

  private:
    template <class Kernel> Sums turn_and_run(Index sums, Kernel kernel);

    Job &job_;
    // Turns wait for the next pass, which brings the samples into the cache anyway.
    std::vector<Pair> waiting_pairs_;
    std::vector<Turn> waiting_turns_;
};

// IJO's: the fourth moments, from one pass.
class TurningMoments : public MomentTensor {
  public:
    explicit TurningMoments(Job &job);

    Sums source_moments(const Matrix<> &rotation);

  private:
    Job &job_;
};

} // namespace bss::gwfoe
