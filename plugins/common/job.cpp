#include "common/job.hpp"

#include "numerics/packing.hpp"

namespace bss {

void Job::check(bss_status status) {
    // The host has kept its own account of the failure, and reports that.
    if (status < 0) {
        throw Error(status, "a service of the host failed");
    }
}

const bss_value &Job::value(const char *option) const {
    const bss_value *found = host_.option(job_, option);
    if (found == nullptr) {
        throw Error(BSS_ERROR_PLUGIN, "the option '", option, "' is not in the stage's table");
    }
    return *found;
}

std::string_view Job::word(const char *option) const {
    const char *found = value(option).word;
    return found != nullptr ? found : "";
}

std::span<const double> Job::numbers(const char *option) const {
    const bss_value &found = value(option);
    if (found.word != nullptr) {
        throw Error(BSS_ERROR_PLUGIN, "the option '", option, "' was read as a number");
    }
    return {found.numbers, static_cast<std::size_t>(found.count)};
}

Index Job::packed_width() const {
    return state().is_complex ? packed_size<Complex>(components())
                              : packed_size<double>(components());
}

Rows<const double> Job::matrices() const {
    return {state().matrices, state().matrix_count, packed_width()};
}

Rows<double> Job::add_matrices(Index kind, Index count, const double *values) {
    double *added = nullptr;
    check(host_.add_matrices(job_, kind, count, values, &added));
    return {added, count, packed_width()};
}

bool Job::agree(bool decision) {
    Index shared = decision;
    check(host_.agree(job_, &shared));
    return shared != 0;
}

Sums Job::run_pass(const bss_pass &pass) {
    require_memory(static_cast<double>(pass.sums) * sizeof(double));
    Sums sums{Vector(pass.sums)};
    check(host_.pass(job_, &pass, sums.totals.data(), &sums.weight));
    return sums;
}

} // namespace bss
