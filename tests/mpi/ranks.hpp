// What the MPI tests share. Every rank runs every test, on signals that each generates in full.
#pragma once

#include <bss/mpi.h>

#include <span>

#include "support/support.hpp"

namespace bss::test {

inline constexpr int64_t channels = 5;
inline constexpr int64_t samples = 12'000;

int rank(MPI_Comm comm = MPI_COMM_WORLD);
int size(MPI_Comm comm = MPI_COMM_WORLD);

// Interleaved. The sources differ in distribution, spectrum and envelope, so every method has one
// clear answer.
struct Signals {
    explicit Signals(int64_t type = BSS_F64);
    bss_view between(int64_t first, int64_t end) const;

    int64_t type;
    std::vector<double> values;
};

// A segment for each rank, of lengths in the ratio 1 : 3 : 5 and so on, off any tile boundary.
std::vector<bss_view> uneven_shares(const Signals &x, int count = size());

Context lone_context();
Context attached_context(MPI_Comm comm = MPI_COMM_WORLD);

Outcome try_segments(const Context &context, const std::string &pipeline,
                     std::span<const bss_view> segments, const bss_view *weights = nullptr);

// Collective: it fails on every rank if it fails on one, so that none is left waiting.
void expect(bool holds, const std::string &claim);
void expect_same_everywhere(const std::string &text, const std::string &what);
void expect_close(const Outcome &outcome, const Outcome &wanted, double tolerance);

int run_on_every_rank(std::span<const CMUnitTest> tests);

} // namespace bss::test
