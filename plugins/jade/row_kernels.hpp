// Work on two to four long rows at once, whose length is a multiple of 16.
#pragma once

#include "numerics/error.hpp"

#include <array>

namespace bss {

struct FewRows {
    Index count;
    std::array<double *, 4> rows;
};

using Square = std::array<std::array<double, 4>, 4>;

// Replaces the rows by mix * rows.
void mix_rows(const FewRows &rows, const Square &mix, Index length);

// The dot products of the rows with each other, after the last has been subtracted from the first
// and left out.
Square difference_products(const FewRows &rows, Index length);

} // namespace bss
