#include "common/gwfoe/moment_tensor.hpp"

#include "common/fourth_moments.hpp"
#include "common/gwfoe/kernels.hpp"

namespace bss::gwfoe {
namespace {

// Where the block of tables a <= b <= c <= d starts.
template <class Number> Number block_start(Number a, Number b, Number c, Number d) {
    return block_size *
           (d * (d + 1) * (d + 2) * (d + 3) / 24 + c * (c + 1) * (c + 2) / 6 + b * (b + 1) / 2 + a);
}

} // namespace

double MomentTensor::bytes(Index signals) {
    const auto tables = static_cast<double>(ceil_div(signals, 2));
    return block_start<double>(0, 0, 0, tables) * (2 * sizeof(double) + sizeof(std::uint32_t));
}

MomentTensor::MomentTensor(Job &job, Index signals)
    : signals_(signals), tables_(ceil_div(signals, 2)) {
    job.require_memory(bytes(signals));
    const auto size = block_start<Index>(0, 0, 0, tables_);
    if (size > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(BSS_ERROR_MEMORY, "the fourth moments of ", signals,
                    " signals are too many; reduce them with whiten(components=...)");
    }
    entries_.resize(size);
    turned_.resize(size);
    origins_.reserve(size);
    const auto was_at = [&](Index table, Index side) {
        return previous_seat(2 * table + side % 2, 2 * tables_);
    };
    for (Index d = 0; d < tables_; ++d) {
        for (Index c = 0; c <= d; ++c) {
            for (Index b = 0; b <= c; ++b) {
                for (Index a = 0; a <= b; ++a) {
                    for (Index sides = 0; sides < block_size; ++sides) {
                        origins_.push_back(position(was_at(a, sides / 8), was_at(b, sides / 4),
                                                    was_at(c, sides / 2), was_at(d, sides)));
                    }
                }
            }
        }
    }
}

Index MomentTensor::position(Index i, Index j, Index k, Index l) {
    sort_indices(i, j, k, l);
    return block_start(i / 2, j / 2, k / 2, l / 2) + i % 2 * 8 + j % 2 * 4 + k % 2 * 2 + l % 2;
}

void MomentTensor::scale(double factor) {
    for (double &entry : entries_) {
        entry *= factor;
    }
}

void MomentTensor::measure(std::span<const Pair> /*pairs*/, std::span<PairMoments> moments) const {
    for (Index table = 0; table < tables_; ++table) {
        const std::uint32_t *own = &origins_[block_start(table, table, table, table)];
        moments[table] = {entries_[own[0b0000]], entries_[own[0b0001]], entries_[own[0b0011]],
                          entries_[own[0b0111]], entries_[own[0b1111]]};
    }
}

void MomentTensor::turn(std::span<const Pair> /*pairs*/, std::span<const Turn> turns) {
    turn_blocks(entries_.data(), origins_.data(), turns, turned_.data());
    entries_.swap(turned_);
}

} // namespace bss::gwfoe
