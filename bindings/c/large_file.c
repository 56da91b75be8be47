/* Fits a file of any length, holding interleaved float32 samples of 32 channels, and prints the
 * unmixing matrix. */
#include <bss/bss.h>
#include <stdio.h>

enum { CHANNELS = 32, BLOCK = 8192 };

typedef struct {
    FILE *file;
    float samples[BLOCK][CHANNELS];
} recording;

static int32_t read_block(void *user, bss_block *block) {
    recording *from = user;
    const size_t count = fread(from->samples, sizeof from->samples[0], BLOCK, from->file);
    block->samples = bss_interleaved(from->samples, BSS_F32, CHANNELS, (int64_t)count);
    return ferror(from->file);
}

static int32_t rewind_file(void *user) { return fseek(((recording *)user)->file, 0, SEEK_SET); }

int main(int argc, char **argv) {
    static recording from;
    from.file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (from.file == NULL) {
        fputs("usage: large_file SAMPLES.f32\n", stderr);
        return 2;
    }

    static double unmixing[CHANNELS][CHANNELS];
    const bss_buffer out = bss_planar_buffer(unmixing, BSS_F64, CHANNELS, CHANNELS);
    bss_context *context = NULL;
    bss_model *model = NULL;
    const int failed =
        bss_context_create(&context) < 0 || bss_context_set_memory(context, 64 << 20) < 0 ||
        bss_fit_source(context, "jade", read_block, rewind_file, &from, NULL, NULL, &model) < 0 ||
        bss_model_unmixing(context, model, &out) < 0;
    fputs(bss_context_error(context), stderr);
    bss_model_destroy(model);
    bss_context_destroy(context);
    fclose(from.file);

    for (int n = 0; n < CHANNELS * CHANNELS && !failed; n++) {
        printf("%.9g%c", unmixing[n / CHANNELS][n % CHANNELS], (n + 1) % CHANNELS ? ' ' : '\n');
    }
    return failed;
}
