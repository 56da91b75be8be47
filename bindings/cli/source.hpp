// The callback source that the library pulls a data set's samples from.
#pragma once

#include "dataset.hpp"
#include "highpass.hpp"
#include "ranks.hpp"

#include <optional>

namespace bss::cli {

class Source {
  public:
    // Gives this rank's share.
    Source(const Dataset &data, const Ranks &ranks);

    // The filtered channels get their raw means back, so that the model suits the raw samples.
    // `cutoff` is a fraction of the sampling rate.
    void filter_above(double cutoff, const Ranks &ranks);

    static std::int32_t read(void *self, bss_block *block) noexcept;
    static std::int32_t rewind(void *self) noexcept;

    // The library knows only that a read failed; this has the reason.
    void rethrow_failure() const;

  private:
    void load(std::size_t position);
    bss_block next();
    void filter(Highpass &highpass, bool starts_segment);

    std::vector<Stretch> stretches_;
    std::vector<bool> known_gapless_; // spares later passes the search
    Index width_;
    bool single_;
    std::optional<Highpass> highpass_;
    std::size_t position_ = 0;
    Block block_;
    std::vector<Index> gaps_;
    std::vector<std::uint8_t> weights_; // none if the block has no gaps
    std::exception_ptr failure_;
};

} // namespace bss::cli
