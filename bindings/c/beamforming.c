/* Finds the directions of four emitters from a line of eight antennas, knowing nothing of the
 * signals. */
#include <bss/bss.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ANTENNAS = 8, EMITTERS = 4, SAMPLES = 20000 };
static const double degree = M_PI / 180;

static double complex psk(int points) {
    return cexp(2 * M_PI * I * floor(points * drand48()) / points);
}

static double complex qam16(void) {
    const double in_phase = 2 * floor(4 * drand48()) - 3, quadrature = 2 * floor(4 * drand48()) - 3;
    return (in_phase + I * quadrature) / sqrt(10);
}

/* Antennas half a wavelength apart, each with noise 20 dB below one emitter. */
static void receive(const double directions[EMITTERS], double complex x[SAMPLES][ANTENNAS]) {
    double complex steering[ANTENNAS][EMITTERS];
    for (int a = 0; a < ANTENNAS; a++) {
        for (int e = 0; e < EMITTERS; e++) {
            steering[a][e] = cexp(M_PI * I * a * sin(directions[e] * degree));
        }
    }
    srand48(1);
    for (int t = 0; t < SAMPLES; t++) {
        const double complex symbols[EMITTERS] = {psk(4), qam16(), psk(8), psk(2)};
        for (int a = 0; a < ANTENNAS; a++) {
            x[t][a] = 0.1 * sqrt(-log(1 - drand48())) * cexp(2 * M_PI * I * drand48());
            for (int e = 0; e < EMITTERS; e++) {
                x[t][a] += steering[a][e] * symbols[e];
            }
        }
    }
}

int main(void) {
    static double complex x[SAMPLES][ANTENNAS], mixing[ANTENNAS][EMITTERS];
    receive((const double[]){-40, -10, 15, 45}, x);

    const bss_view received = bss_interleaved(x, BSS_C128, ANTENNAS, SAMPLES);
    const bss_buffer out = bss_planar_buffer(mixing, BSS_C128, ANTENNAS, EMITTERS);
    bss_context *context = NULL;
    bss_model *model = NULL;
    const int failed = bss_context_create(&context) < 0 ||
                       bss_fit(context, "whiten(components=4) | jade", &received, &model) < 0 ||
                       bss_model_mixing(context, model, &out) < 0;
    for (int e = 0; e < EMITTERS && !failed; e++) {
        double complex step = 0;
        for (int a = 1; a < ANTENNAS; a++) {
            step += mixing[a][e] * conj(mixing[a - 1][e]);
        }
        printf("%6.2f\n", asin(carg(step) / M_PI) / degree);
    }

    fputs(bss_context_error(context), stderr);
    bss_model_destroy(model);
    bss_context_destroy(context);
    return failed;
}
