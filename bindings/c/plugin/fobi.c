/* A stage that adds one matrix to the set: E[|y|^power y y'], the covariance of the white outputs
 * weighted by their length. Its eigenvectors separate sources whose kurtoses differ, so
 * `fobi | jade` is Cardoso's FOBI. */
#include <bss/plugin.h>
#include <math.h>
#include <stddef.h>

/* Sums in the order of a packed matrix: for each j, the entries above the diagonal, then its own.
 */
static void weighted_covariance(void *user, const bss_tile *tile, double *sums) {
    const double power = *(const double *)user;
    const double *weights = tile->weights;
    for (int64_t t = 0; t < tile->length; t++) {
        const double *y = (const double *)tile->data + t;
        double square = 0;
        for (int64_t i = 0; i < tile->rows; i++) {
            square += y[i * tile->stride] * y[i * tile->stride];
        }
        const double weight = weights[t] * pow(square, power / 2);
        double *sum = sums;
        for (int64_t j = 0; j < tile->rows; j++) {
            for (int64_t i = 0; i <= j; i++) {
                *sum++ +=
                    (i < j ? M_SQRT2 : 1) * weight * y[i * tile->stride] * y[j * tile->stride];
            }
        }
    }
}

static bss_status run(const bss_host *host, bss_job *job, const void *user) {
    (void)user;
    const int64_t n = host->state(job)->components;
    double power = host->option(job, "power")->numbers[0];
    const bss_pass pass = {.size = sizeof pass,
                           .kernel = weighted_covariance,
                           .user = &power,
                           .sums = n * (n + 1) / 2};

    double *matrix = NULL, weight = 0;
    bss_status status = host->add_matrices(job, BSS_SET_OTHER, 1, NULL, &matrix);
    if (status == BSS_OK) {
        status = host->pass(job, &pass, matrix, &weight);
    }
    for (int64_t k = 0; status == BSS_OK && k < pass.sums; k++) {
        matrix[k] /= weight;
    }
    return status;
}

static const bss_option options[] = {{
    .size = sizeof(bss_option),
    .name = "power",
    .type = BSS_OPTION_REAL,
    .default_value = "2",
    .minimum = 0.5,
    .maximum = 4,
    .help = "The power of a sample's length that weights it",
}};

static const bss_stage fobi = {
    .size = sizeof(bss_stage),
    .name = "fobi",
    .help = "The covariance weighted by each sample's length",
    .needs = BSS_WHITE,
    .provides = BSS_MATRICES,
    .preserves = BSS_WHITE | BSS_SEPARATED,
    .options = options,
    .option_count = 1,
    .run = run,
};

const bss_plugin *bss_plugin_v1(void) {
    static const bss_stage *const stages[] = {&fobi};
    static const bss_plugin plugin = {sizeof plugin, BSS_PLUGIN_VERSION, stages, 1};
    return &plugin;
}
