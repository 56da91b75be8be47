/* time_fits FILE CHANNELS SAMPLES FITS PIPELINE prints each fit's seconds, and then the first
 * element of the unmixing matrix. The Fortran, Python and Rust timers do the same. */
#include <bss/bss.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void require(int holds) {
    if (!holds) {
        abort();
    }
}

int main(int argc, char **argv) {
    require(argc == 6);
    const int64_t channels = strtol(argv[2], NULL, 10);
    const int64_t samples = strtol(argv[3], NULL, 10);
    const int64_t fits = strtol(argv[4], NULL, 10);
    double *x = calloc(channels * samples + channels * channels + fits, sizeof *x);
    FILE *file = fopen(argv[1], "rb");
    require(x && file && fread(x, sizeof *x * channels * samples, 1, file) == 1 && !fclose(file));
    double *unmixing = x + channels * samples;
    double *seconds = unmixing + channels * channels;

    bss_context *context = NULL;
    require(bss_context_create(&context) == BSS_OK);
    const bss_view view = bss_interleaved(x, BSS_F64, channels, samples);
    const bss_buffer out = bss_planar_buffer(unmixing, BSS_F64, channels, channels);
    for (int64_t fit = 0; fit < fits; ++fit) {
        const double start = now();
        bss_model *model = NULL;
        require(bss_fit(context, argv[5], &view, &model) >= BSS_OK);
        require(bss_model_unmixing(context, model, &out) == BSS_OK);
        bss_model_destroy(model);
        seconds[fit] = now() - start;
    }
    for (int64_t fit = 0; fit < fits; ++fit) {
        printf("%.9f\n", seconds[fit]);
    }
    printf("%.17g\n", unmixing[0]);
    bss_context_destroy(context);
    free(x);
    return 0;
}
