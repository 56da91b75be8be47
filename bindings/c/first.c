/* Recovers a square wave and a sawtooth from two mixtures of them. */
#include <bss/bss.h>
#include <stdio.h>

int main(void) {
    static double x[2][1850], y[2][1850];
    for (int t = 0; t < 1850; t++) {
        const double square = t % 50 < 25 ? 1 : -1, saw = (t % 37 - 18) / 10.0;
        x[0][t] = 2 * square + saw;
        x[1][t] = square - saw / 2;
    }

    bss_context *context = NULL;
    bss_model *model = NULL;
    const bss_view mixed = bss_planar(x, BSS_F64, 2, 1850);
    const bss_buffer sources = bss_planar_buffer(y, BSS_F64, 2, 1850);
    const int failed = bss_context_create(&context) < 0 ||
                       bss_fit(context, "jade | oforia", &mixed, &model) < 0 ||
                       bss_transform(context, model, &mixed, &sources) < 0;
    fputs(bss_context_error(context), stderr);
    bss_model_destroy(model);
    bss_context_destroy(context);

    for (int t = 0; t < 50 && !failed; t += 5) {
        printf("%5.2f %5.2f\n", y[0][t], y[1][t]);
    }
    return failed;
}
