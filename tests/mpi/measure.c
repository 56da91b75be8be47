/* For the benchmark. Fits an equal share of a file on each rank, with one thread, and prints the
 * seconds, rounds and bytes of one rank's communication, then the unmixing matrix.
 *
 * Usage: measure PIPELINE CHANNELS SAMPLES FILE   (interleaved float64) */
#include <bss/mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t rounds, bytes;

/* MPI's profiling interface lets these two count what libbss-mpi really sends. */
int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    rounds++;
    bytes += count * (int64_t)sizeof(double);
    return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    rounds++;
    bytes += count;
    return PMPI_Bcast(buffer, count, type, root, comm);
}

static void require(int holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "measure: %s\n", complaint);
        exit(1);
    }
}

int main(int argc, char **argv) {
    int provided = 0, rank = 0, ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(argc == 5, "usage: measure PIPELINE CHANNELS SAMPLES FILE");

    const int64_t n = atoll(argv[2]), samples = atoll(argv[3]);
    const int64_t first = samples * rank / ranks, count = samples * (rank + 1) / ranks - first;
    const size_t sample_bytes = n * sizeof(double);
    double *x = malloc(count * sample_bytes), *unmixing = malloc(n * sample_bytes);
    FILE *file = fopen(argv[4], "rb");
    require(x != NULL && unmixing != NULL && file != NULL &&
                fseek(file, (long)(first * sample_bytes), SEEK_SET) == 0 &&
                fread(x, sample_bytes, count, file) == (size_t)count,
            "cannot read the samples");
    fclose(file);

    bss_context *context = NULL;
    bss_model *model = NULL;
    const bss_view share = bss_interleaved(x, BSS_F64, n, count);
    const bss_buffer out = bss_planar_buffer(unmixing, BSS_F64, n, n);
    require(bss_context_create(&context) == BSS_OK &&
                bss_context_set_threads(context, 1) == BSS_OK &&
                bss_mpi_attach(context, MPI_COMM_WORLD) == BSS_OK &&
                bss_check_pipeline(context, argv[1]) == BSS_OK,
            "cannot set up the fit");

    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    const int fitted = bss_fit(context, argv[1], &share, &model) >= 0;
    const double seconds = MPI_Wtime() - start;
    const int failed = !fitted || bss_model_unmixing(context, model, &out) != BSS_OK;
    require(!failed, bss_context_error(context));

    if (rank == 0) {
        printf("%g %lld %lld", seconds, (long long)rounds, (long long)bytes);
        for (int64_t k = 0; k < n * n; k++) {
            printf(" %.17g", unmixing[k]);
        }
    }
    bss_model_destroy(model);
    bss_context_destroy(context);
    free(unmixing);
    free(x);
    return MPI_Finalize();
}
