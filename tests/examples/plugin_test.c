/* The manual's plugin, found through BSS_PLUGIN_PATH, separates in a pipeline. The install tests
 * build this outside the tree too. */
#include <bss/bss.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3, SAMPLES = 50000 };
static const double mixing[N][N] = {{3, 1, -1}, {1, 2, 1}, {-1, 1, 1}};

/* The worst ratio of the other sources' power to the strongest's, in any output. */
static double interference(double unmixing[N][N]) {
    double worst = 0;
    for (int i = 0; i < N; i++) {
        double total = 0, strongest = 0;
        for (int j = 0; j < N; j++) {
            double gain = 0;
            for (int k = 0; k < N; k++) {
                gain += unmixing[i][k] * mixing[k][j];
            }
            total += gain * gain;
            strongest = fmax(strongest, gain * gain);
        }
        worst = fmax(worst, total / strongest - 1);
    }
    return worst;
}

int main(void) {
    /* Kurtoses of -2, 0 and 6. */
    static double x[N][SAMPLES], unmixing[N][N];
    srand48(1);
    for (int t = 0; t < SAMPLES; t++) {
        const double binary = drand48() < 0.5 ? -1 : 1;
        const double gaussian = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
        const double exponential = -log(1 - drand48());
        for (int i = 0; i < N; i++) {
            x[i][t] = mixing[i][0] * binary + mixing[i][1] * gaussian + mixing[i][2] * exponential;
        }
    }

    const bss_view view = bss_planar(x, BSS_F64, N, SAMPLES);
    const bss_buffer out = bss_planar_buffer(unmixing, BSS_F64, N, N);
    bss_context *context = NULL;
    bss_model *model = NULL;
    const int failed = bss_context_create(&context) != BSS_OK ||
                       bss_fit(context, "fobi(power=2) | jade", &view, &model) != BSS_OK ||
                       bss_model_unmixing(context, model, &out) != BSS_OK;
    const double decibels = 10 * log10(interference(unmixing));
    printf("%s: %.1f dB\n", failed ? bss_context_error(context) : bss_model_pipeline(model),
           decibels);
    bss_model_destroy(model);
    bss_context_destroy(context);
    return failed || !(decibels < -25);
}
