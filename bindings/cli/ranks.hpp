// The processes of one run: several under mpirun, otherwise one.
#pragma once

#include "library.hpp"

#include <functional>
#include <span>

namespace bss::cli {

// Ends a rank without another word.
struct AlreadyReported {
    Blame blame;
};

class Ranks {
  public:
    // Starts MPI only under a launcher, since that takes a while.
    Ranks();
    Ranks(const Ranks &) = delete;
    ~Ranks();

    Index rank() const { return rank_; }
    Index count() const { return count_; }

    // Makes the context's fits collective.
    void attach(const Context &context) const;
    void sum(std::span<double> values) const;

    // Runs `work` on every rank. If it fails on any, it fails on all, so that none is left waiting.
    void together(const std::function<void()> &work) const;

  private:
    int rank_ = 0, count_ = 1;
};

// Says on standard error why the run failed, and returns the exit code.
Blame report_failure(const std::exception_ptr &failure);

} // namespace bss::cli
