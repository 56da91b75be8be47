// The kernel that sums the moments of each output on its own.
#pragma once

#include "numerics/error.hpp"

#include <bss/plugin.h>

namespace bss {

struct ShapeKernel {
    // Sums of |y|^2, |y|^4, |y|^6, y |y|^2 and y^2.
    enum : Index {
        second,
        fourth,
        sixth,
        third_real,
        third_imag,
        square_real,
        square_imag,
        sums_per_output
    };

    bool is_complex;
    bool in_floats;

    static void run(void *kernel, const bss_tile *tile, double *sums);
};

} // namespace bss
