/* Independent chains of fused multiply-adds that never leave the registers. */
#include <stdint.h>

#if defined(__AVX512F__)
enum { LANES = 8, CHAINS = 24 };
#elif defined(__AVX__)
enum { LANES = 4, CHAINS = 12 };
#elif defined(__aarch64__)
enum { LANES = 2, CHAINS = 24 };
#else
enum { LANES = 2, CHAINS = 12 };
#endif

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));

/* Returns the number of multiply-adds. `value` goes in and out so that none can be elided. */
int64_t run_multiply_adds(int64_t steps, double *value) {
    const vector factor = (vector){0} + *value;
    vector chains[CHAINS];
    for (int k = 0; k < CHAINS; ++k) {
        chains[k] = factor + (double)k;
    }
    for (int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll 24
        for (int k = 0; k < CHAINS; ++k) {
            chains[k] = chains[k] * factor + factor;
        }
    }
    for (int k = 0; k < CHAINS; ++k) {
        for (int lane = 0; lane < LANES; ++lane) {
            *value += chains[k][lane];
        }
    }
    return steps * CHAINS * LANES;
}
