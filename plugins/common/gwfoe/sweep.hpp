// Jacobi sweeps, as a round-robin tournament: each round turns disjoint pairs of signals. Samples
// and moments follow the same schedule, and so reach the same solution.
#pragma once

#include "common/gwfoe/estimator.hpp"

#include <numeric>

namespace bss::gwfoe {

// y1 becomes cos y1 + sin y2, and y2 becomes cos y2 - sin y1.
struct Turn {
    double cos = 1, sin = 0;

    static Turn by(double angle) { return {std::cos(angle), std::sin(angle)}; }
};

// Table k has seats 2k and 2k + 1. Before each round, the signal at this seat moves to `seat`.
// After a sweep every signal is back at the seat of its own number.
inline Index previous_seat(Index seat, Index seats) {
    if (seat == 0 || seats == 2) {
        return seat;
    }
    if (seat % 2 == 0) {
        return seat == 2 ? 1 : seat - 2;
    }
    return seat == seats - 1 ? seats - 2 : seat + 2;
}

// Two signals at a table. They sit the round out unless both are among the outputs.
struct Pair {
    Index p, q;
    bool plays;
};

class Tournament {
  public:
    // Signals from `outputs` on are never turned.
    Tournament(Index outputs, Index signals)
        : tables_(ceil_div(signals, 2)), moments_(tables_), turns_(tables_) {
        std::vector<Index> seated(2 * tables_);
        std::iota(seated.begin(), seated.end(), 0);
        for (Index round = 0; round < 2 * tables_ - 1; ++round) {
            const std::vector<Index> before = seated;
            for (Index seat = 0; seat < 2 * tables_; ++seat) {
                seated[seat] = before[previous_seat(seat, 2 * tables_)];
            }
            for (Index table = 0; table < tables_; ++table) {
                const Index p = seated[2 * table];
                const Index q = seated[2 * table + 1];
                pairs_.push_back({p, q, std::max(p, q) < outputs});
            }
        }
    }

    // Those of a whole sweep, round by round.
    std::span<const Pair> pairs() const { return pairs_; }

    // Turns every pair by angle(pair, moments), in `signals` and in the rows of `unmixing`, and
    // returns the largest angle. For each round, signals.measure(pairs, moments) gives the pairs'
    // moments and signals.turn(pairs, turns) takes the result. It allocates nothing.
    template <class Signals, class Angle>
    double sweep(Signals &signals, Angle angle, Matrix<> &unmixing) {
        double largest = 0;
        for (Index first = 0; first < std::ssize(pairs_); first += tables_) {
            const auto pairs = this->pairs().subspan(first, tables_);
            signals.measure(pairs, moments_);
            for (Index table = 0; table < tables_; ++table) {
                const Pair &pair = pairs[table];
                const double theta = pair.plays ? angle(pair, moments_[table]) : 0;
                turns_[table] = Turn::by(theta);
                if (theta != 0) {
                    turn_rows(unmixing, pair, turns_[table]);
                    largest = std::max(largest, std::abs(theta));
                }
            }
            signals.turn(pairs, turns_);
        }
        return largest;
    }

  private:
    static void turn_rows(Matrix<> &rows, const Pair &pair, Turn turn) {
        for (Index k = 0; k < rows.cols(); ++k) {
            const double first = rows(pair.p, k);
            const double second = rows(pair.q, k);
            rows(pair.p, k) = turn.cos * first + turn.sin * second;
            rows(pair.q, k) = turn.cos * second - turn.sin * first;
        }
    }

    Index tables_;
    std::vector<Pair> pairs_;
    std::vector<PairMoments> moments_;
    std::vector<Turn> turns_;
};

} // namespace bss::gwfoe
