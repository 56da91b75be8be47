// Runs the steps of a descriptor in turn, inserting what each needs and expanding shorthands.
#pragma once

#include "src/descriptor.hpp"

struct bss_context;

namespace bss {

class State;
struct Report;

// Parses a descriptor, and lets each stage check its options.
std::vector<Step> checked_steps(const char *descriptor, const char *fallback = "auto");

// Refuses a stage that cannot take complex samples, or cannot run across ranks.
void require_suitable(const Step &step, bool is_complex, Index ranks);

void run_pipeline(std::vector<Step> steps, State &state);

// BSS_OK, or BSS_NOT_CONVERGED with a message in the context.
bss_status convergence_status(bss_context &context, const Report &report);

} // namespace bss
