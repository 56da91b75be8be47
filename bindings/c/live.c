/* Separates a square wave and a sawtooth block by block, as an audio callback would. */
#include <bss/bss.h>
#include <stdio.h>

enum { CHANNELS = 2, FRAMES = 50 };

static void record(int start, float frames[FRAMES][CHANNELS]) {
    for (int t = 0; t < FRAMES; t++) {
        const float square = t < 25 ? 1 : -1, saw = (float)((start + t) % 37 - 18) / 10;
        frames[t][0] = 2 * square + saw;
        frames[t][1] = square - saw / 2;
    }
}

int main(void) {
    float in[FRAMES][CHANNELS], out[FRAMES][CHANNELS];
    const bss_view mixed = bss_interleaved(in, BSS_F32, CHANNELS, FRAMES);
    const bss_buffer sources = bss_interleaved_buffer(out, BSS_F32, CHANNELS, FRAMES);

    bss_context *context = NULL;
    bss_stream *stream = NULL;
    int failed = bss_context_create(&context) < 0 ||
                 bss_stream_create(context, "aijo", BSS_F32, CHANNELS, &stream) < 0;
    for (int start = 0; start <= 18500 && !failed; start += FRAMES) {
        record(start, in);
        failed = bss_stream_push(context, stream, &mixed, &sources) < 0;
    }
    fputs(bss_context_error(context), stderr);
    bss_stream_destroy(stream);
    bss_context_destroy(context);

    for (int t = 0; t < FRAMES && !failed; t += 5) {
        printf("%5.2f %5.2f\n", out[t][0], out[t][1]);
    }
    return failed;
}
