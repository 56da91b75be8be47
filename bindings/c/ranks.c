/* Each rank holds a stretch of a square wave mixed with a sawtooth. All get one model, and the
 * first prints its mixing matrix. */
#include <bss/mpi.h>
#include <stdio.h>

enum { SAMPLES = 1850 };

int main(int argc, char **argv) {
    int provided = 0, rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    static double x[SAMPLES][2], mixing[2][2];
    for (int t = 0; t < SAMPLES; t++) {
        const int time = rank * SAMPLES + t;
        const double square = time % 50 < 25 ? 1 : -1, saw = (time % 37 - 18) / 10.677;
        x[t][0] = 2 * square + saw;
        x[t][1] = square - saw / 2;
    }

    const bss_view share = bss_interleaved(x, BSS_F64, 2, SAMPLES);
    const bss_buffer out = bss_planar_buffer(mixing, BSS_F64, 2, 2);
    bss_context *context = NULL;
    bss_model *model = NULL;
    const int failed = bss_context_create(&context) < 0 ||
                       bss_mpi_attach(context, MPI_COMM_WORLD) < 0 ||
                       bss_fit(context, "jade | oforia", &share, &model) < 0 ||
                       bss_model_mixing(context, model, &out) < 0;

    if (failed) {
        fprintf(stderr, "rank %d: %s\n", rank, bss_context_error(context));
    } else if (rank == 0) {
        printf("%5.2f %5.2f\n%5.2f %5.2f\n", mixing[0][0], mixing[0][1], mixing[1][0],
               mixing[1][1]);
    }
    bss_model_destroy(model);
    bss_context_destroy(context);
    MPI_Finalize();
    return failed;
}
