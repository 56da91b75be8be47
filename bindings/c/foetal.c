/* Separates the foetal ECG recording of DaISy, and prints the unmixing matrix. */
#include <bss/bss.h>
#include <stdio.h>

enum { COLUMNS = 9, LEADS = 8, SAMPLES = 2500 };

static int read_table(const char *path, double table[SAMPLES][COLUMNS]) {
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        return 0;
    }
    int n = 0;
    while (n < SAMPLES * COLUMNS && fscanf(file, "%lf", &table[n / COLUMNS][n % COLUMNS]) == 1) {
        n++;
    }
    fclose(file);
    return n == SAMPLES * COLUMNS;
}

int main(int argc, char **argv) {
    static double table[SAMPLES][COLUMNS], unmixing[LEADS][LEADS];
    if (argc != 2 || !read_table(argv[1], table)) {
        fputs("usage: foetal foetal_ecg.dat\n", stderr);
        return 2;
    }

    /* The first column of the file is a clock, which the strides step over. */
    const bss_view x = {&table[0][1], BSS_F64, LEADS, SAMPLES, 1, COLUMNS};
    const bss_buffer out = bss_planar_buffer(unmixing, BSS_F64, LEADS, LEADS);
    bss_context *context = NULL;
    bss_model *model = NULL;
    const int failed = bss_context_create(&context) < 0 ||
                       bss_fit(context, "jade | oforia", &x, &model) < 0 ||
                       bss_model_unmixing(context, model, &out) < 0;
    if (failed) {
        fprintf(stderr, "%s\n", bss_context_error(context));
    }
    bss_model_destroy(model);
    bss_context_destroy(context);

    for (int i = 0; i < LEADS && !failed; i++) {
        for (int j = 0; j < LEADS; j++) {
            printf("%25.16e", unmixing[i][j]);
        }
        putchar('\n');
    }
    return failed;
}
