#include "streams/basis_change.hpp"

#include "numerics/packing.hpp"

namespace bss::streams {
namespace {

constexpr Index batch = length_multiple;

Index pair_index(Index i, Index j) { return packed_index<double>(std::min(i, j), std::max(i, j)); }

} // namespace

BasisChange::BasisChange(Job &job, Index signals)
    : signals_(signals), pairs_(packed_size<double>(signals)), stride_(round_up(pairs_, batch)) {
    job.require_memory(3 * gwfoe::MomentTensor::bytes(signals) +
                       square(stride_) * (sizeof(double) + sizeof(std::uint32_t)));
    positions_.resize(pairs_ * stride_);
    half_changed_.resize(stride_ * stride_);
    matrices_.resize(signals * signals * batch);
    products_.resize(matrices_.size());
    changed_.resize(pairs_ * batch);
    for (Index j = 0; j < signals; ++j) {
        for (Index i = 0; i <= j; ++i) {
            std::uint32_t *position = &positions_[pair_index(i, j) * stride_];
            for (Index l = 0; l < signals; ++l) {
                for (Index k = 0; k <= l; ++k) {
                    *position++ = gwfoe::MomentTensor::position(i, j, k, l);
                }
            }
        }
    }
}

// Only the entries (i, j) with first_row <= i <= j are wanted.
void BasisChange::change_batch(const Matrix<> &g, Index first_row) {
    const Index n = signals_;
    const Index width = n * batch;
    const Rows<const double> wanted{g.row(first_row), n - first_row, n};
    multiply(wanted, {matrices_.data(), n, width}, width,
             {&products_[first_row * width], n - first_row, width});
    for (Index j = first_row; j < n; ++j) {
        const Index count = j + 1 - first_row;
        multiply(wanted.slice(0, count), {&products_[j * width], n, batch}, batch,
                 {&changed_[pair_index(first_row, j) * batch], count, batch});
    }
}

void BasisChange::apply(const Matrix<> &g, gwfoe::MomentTensor &tensor) {
    const Index n = signals_;
    const auto load_batch = [&](auto entry) {
        for (Index j = 0; j < n; ++j) {
            for (Index i = 0; i <= j; ++i) {
                const Index pair = pair_index(i, j);
                double *upper = &matrices_[(i * n + j) * batch];
                double *lower = &matrices_[(j * n + i) * batch];
                for (Index member = 0; member < batch; ++member) {
                    upper[member] = lower[member] = entry(pair, member);
                }
            }
        }
    };

    for (Index first = 0; first < pairs_; first += batch) {
        load_batch([&](Index pair, Index member) {
            return tensor[positions_[pair * stride_ + first + member]];
        });
        change_batch(g, 0);
        for (Index pair = 0; pair < pairs_; ++pair) {
            std::copy_n(&changed_[pair * batch], batch, &half_changed_[pair * stride_ + first]);
        }
    }

    // By symmetry, the row of pair (i, j) needs only the columns (k, l) with j <= k.
    Index j = 0;
    for (Index first = 0; first < pairs_; first += batch) {
        while (pair_index(j, j) < first) {
            ++j;
        }
        load_batch([&](Index pair, Index member) {
            return half_changed_[(first + member) * stride_ + pair];
        });
        change_batch(g, j);
        const Index members = std::min(batch, pairs_ - first);
        for (Index l = j; l < n; ++l) {
            for (Index pair = pair_index(j, l); pair <= pair_index(l, l); ++pair) {
                for (Index member = 0; member < members; ++member) {
                    tensor[positions_[pair * stride_ + first + member]] =
                        changed_[pair * batch + member];
                }
            }
        }
    }
}

} // namespace bss::streams
