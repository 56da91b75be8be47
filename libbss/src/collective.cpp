#include "src/collective.hpp"

#include <array>
#include <cstring>

namespace bss {

Collective::Collective(Index rank, Index ranks, bss_reduce_fn reduce, bss_broadcast_fn broadcast,
                       void *user)
    : rank_(rank), ranks_(ranks), reduce_(reduce), broadcast_(broadcast), user_(user),
      intents_(ranks) {}

void Collective::require_success(std::int32_t result) {
    if (result != 0) {
        told_ = true;
        throw Error(BSS_ERROR_IO, "a collective hook failed with code ", result);
    }
}

void Collective::meet(double intent, const char *message) {
    if (ranks_ == 1) {
        return;
    }
    std::fill(intents_.begin(), intents_.end(), 0);
    intents_[rank_] = intent;
    require_success(reduce_(user_, intents_.data(), ranks_));

    const auto failed =
        std::find_if(intents_.begin(), intents_.end(), [](double i) { return i < 0; });
    if (failed != intents_.end()) {
        told_ = true;
        const Index culprit = failed - intents_.begin();
        std::array<char, 1024> reason{};
        std::strncpy(reason.data(), message, reason.size() - 1);
        require_success(broadcast_(user_, reason.data(), reason.size(), culprit));
        agreed_ = std::make_exception_ptr(
            Error(static_cast<bss_status>(*failed), "rank ", culprit, ": ", reason.data()));
        std::rethrow_exception(agreed_);
    }
    if (std::count(intents_.begin(), intents_.end(), intent) != ranks_) {
        told_ = true;
        throw Error(BSS_ERROR_PLUGIN,
                    "the ranks fell out of step; do they all run the same build?");
    }
}

void Collective::sum(std::span<double> values) {
    if (ranks_ > 1) {
        meet(2 * static_cast<double>(values.size()) + 1);
        require_success(reduce_(user_, values.data(), std::ssize(values)));
    }
}

void Collective::share(std::span<double> values) {
    if (ranks_ > 1) {
        meet(2 * static_cast<double>(values.size()) + 2);
        require_success(broadcast_(user_, values.data(), values.size_bytes(), 0));
    }
}

Matrix<> Collective::gather(const Vector &values) {
    Matrix<> all(ranks_, std::ssize(values));
    std::copy(values.begin(), values.end(), all.row(rank_));
    sum(all.reals());
    return all;
}

} // namespace bss
