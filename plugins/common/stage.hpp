// Declares a stage. A `const Stage` at namespace scope is all that its module needs to list it.
#pragma once

#include "common/job.hpp"

#include <array>
#include <memory>

namespace bss {

constexpr bss_option word_option(const char *name, const char *fallback, const char *words,
                                 const char *help) {
    return {sizeof(bss_option), name, BSS_OPTION_WORD, fallback, 0, 0, words, help};
}

struct Range {
    double minimum;
    double maximum;
    const char *words = nullptr; // that may stand in place of a number
};

constexpr bss_option number_option(Index type, const char *name, const char *fallback, Range range,
                                   const char *help) {
    return {sizeof(bss_option), name,          type,        fallback,
            range.minimum,      range.maximum, range.words, help};
}

constexpr bss_option integer_option(const char *name, const char *fallback, Range range,
                                    const char *help) {
    return number_option(BSS_OPTION_INTEGER, name, fallback, range, help);
}

constexpr bss_option real_option(const char *name, const char *fallback, Range range,
                                 const char *help) {
    return number_option(BSS_OPTION_REAL, name, fallback, range, help);
}

constexpr bss_option max_iter_option(const char *fallback) {
    return integer_option("max_iter", fallback, {1, 1e9}, "the most iterations to run");
}

// See bss_learner.
class Learner {
  public:
    virtual ~Learner() = default;

    virtual Index update() const = 0;
    virtual double memory() const = 0;
    virtual bss_estimate learn(const Tile<double> &tile) noexcept = 0;
    virtual void forget() noexcept = 0;
};

using Open = std::unique_ptr<Learner> (*)(Job &, const bss_stream_setup &);

// See bss_stage. A stage that has `run_complex` gets BSS_TRAIT_COMPLEX.
struct StageTable {
    const char *name;
    const char *help;
    Index needs = 0;
    Index provides = 0;
    Index preserves = 0;
    Index traits = 0;
    std::span<const bss_option> options = {};
    void (*run)(Job &) = nullptr;
    void (*run_complex)(Job &) = nullptr;
    void (*check)(const Job &) = nullptr;
    Open open = nullptr;
};

class Stage {
  public:
    Stage(const StageTable &table) noexcept;
    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

  private:
    StageTable table_;
    bss_stage entry_;
};

} // namespace bss
