/* The interface between libbss and its stages.
 *
 * A module exports bss_plugin_v1 and never links libbss: it gets the host's services as a table.
 * Tables start with their size in bytes and only grow at the end.
 *
 * A pipeline refines one state. Its outputs are  y = unmixing * (x - mean),  and a stage improves
 * them by applying a matrix. Matrices are row-major doubles, or pairs of doubles if the state is
 * complex. */
#ifndef BSS_PLUGIN_H
#define BSS_PLUGIN_H

#include <bss/bss.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One run of one stage. */
typedef struct bss_job bss_job;

/* ---- The state ------------------------------------------------------------------------------- */

/* What can be true of the state. The host inserts a stage to supply a fact that is needed. */
enum {
    BSS_FULL_RANK = 1, /* the outputs are linearly independent */
    BSS_WHITE = 2,     /* they are also uncorrelated, with unit variance */
    BSS_MATRICES = 4,  /* there is a set of matrices to diagonalise */
    BSS_SEPARATED = 8  /* the outputs are close to the sources */
};

/* What the matrices in the set are. */
enum { BSS_SET_CUMULANTS = 1, BSS_SET_LAGGED = 2, BSS_SET_BLOCKS = 4, BSS_SET_OTHER = 8 };

/* `value` is the lag of a lagged matrix (negative for the skew-Hermitian part of a complex one), or
 * a block's share of the weight, or else 0. */
typedef struct {
    int64_t kind;
    double value;
} bss_origin;

/* Counts cover all ranks. In bss_diagonalize there are no samples, and covariance is NULL. */
typedef struct {
    int64_t size;
    int64_t facts;
    int64_t is_complex;
    int64_t channels;
    int64_t components;       /* n, the number of outputs */
    int64_t samples;          /* those of nonzero weight */
    double effective_samples; /* (sum of weights)^2 / sum of squared weights */
    int64_t ranks;
    int64_t memory;           /* bytes left in the budget, on the rank that has least */
    int64_t later_stages;     /* how many follow this one */
    const double *unmixing;   /* n by channels */
    const double *covariance; /* n by n, of the outputs */
    const double *rounding;   /* for each channel, the variance of its rounding noise */

    /* The set: symmetric or Hermitian n by n matrices, each packed into real numbers so that dot
     * products are kept. For each j, and each i < j, come sqrt(2) Re M[i][j] and, if complex,
     * sqrt(2) Im M[i][j]; then M[j][j]. That makes n (n + 1) / 2 numbers, or n * n if complex. */
    const double *matrices;
    int64_t matrix_count;
    int64_t matrix_kinds;
    const bss_origin *origins; /* one for each matrix */

    int64_t separated_by;       /* the kinds in the set that the last apply emptied */
    const double *interference; /* the n values predicted for these outputs, or NULL */
} bss_state;

/* ---- Passes ---------------------------------------------------------------------------------- */

enum { BSS_TILE_MULTIPLE = 64 };

/* A cache-sized piece of the outputs, in the pass's type. Element t of row i is data[i * stride +
 * t], and rows are aligned to 64 bytes. A complex tile has the real parts in its first rows / 2
 * rows and the imaginary parts in the rest. Columns that hold no sample are zero and have weight 0.
 */
typedef struct {
    int64_t size;
    void *data;          /* the kernel may overwrite it */
    void *scratch;       /* scratch_rows more rows, laid out like data and not initialised */
    const void *weights; /* one for each column; their mean over all samples is 1 */
    int64_t rows;
    int64_t length; /* columns: a multiple of BSS_TILE_MULTIPLE */
    int64_t stride;
    int64_t first;      /* the index of column 0 among all samples of nonzero weight */
    int64_t unweighted; /* nonzero only if every weight is 0 or 1 */
} bss_tile;

/* Adds a tile's weighted terms to `sums`. It runs on any thread, several at once, and may not call
 * the host. */
typedef void (*bss_kernel_fn)(void *user, const bss_tile *tile, double *sums);

enum {
    /* More passes will follow, so the host keeps a working copy if its budget allows. */
    BSS_PASS_REVISIT = 1,
    /* Tiles are the working copy, which must fit. What the kernel writes is seen by this stage's
     * later in-place passes, until it applies a matrix. Excludes matrix, subsample and history. */
    BSS_PASS_IN_PLACE = 2,
    /* Tiles come one by one in order of time, on the calling thread. Needs BSS_TRAIT_IN_ORDER. */
    BSS_PASS_IN_ORDER = 4
};

/* Zero is the default for every field after `user`. */
typedef struct {
    int64_t size;
    bss_kernel_fn kernel;
    void *user;
    int64_t sums; /* the number of doubles that the kernel adds to */
    int64_t type; /* of the tiles: BSS_F64, the default, or BSS_F32 once the state has full rank */
    int64_t flags;
    const double *matrix; /* matrix_rows by n: tiles hold matrix * y instead of y */
    int64_t matrix_rows;
    int64_t scratch_rows;
    /* Tiles and their weights have this many earlier columns, at negative indices. Those that lie
     * before the start of the segment are zero, with weight 0. */
    int64_t history;
    int64_t
        subsample; /* k > 1: every k-th stretch of BSS_TILE_MULTIPLE samples; excludes history */
    double cost;   /* the kernel's multiply-adds for each sample, roughly; it sizes the chunks */
} bss_pass;

/* ---- Services -------------------------------------------------------------------------------- */

/* An option's value is one of its words, or else numbers: exactly one unless it is a list. */
typedef struct {
    const char *word;
    const double *numbers;
    int64_t count;
} bss_value;

/* Of a unit-variance output y. `spread` is E|y|^6 - (E|y|^4)^2 - |E y |y|^2|^2, and
 * `noncircularity` is |E y^2|^2, which is 1 for real outputs. `kurtosis` is shrunk to 0 where
 * chance explains it. */
typedef struct {
    double kurtosis, spread, noncircularity;
} bss_shape;

/* The asymptotic power of source `other` in the output for source `own`, times the sample count. */
typedef double (*bss_interference_fn)(const bss_shape *own, const bss_shape *other);

typedef void (*bss_task_fn)(void *user, int64_t index);

/* Call these from the thread that runs the stage. When one returns an error, return it in turn. */
typedef struct {
    int64_t size;

    /* Always the same address. The fields, and what they point to, change with the state. */
    const bss_state *(*state)(bss_job *job);
    /* NULL if the stage's table has no such option. */
    const bss_value *(*option)(bss_job *job, const char *name);

    /* Sets `sums` to the kernel's totals over all samples and ranks, and *weight to their weight.
     */
    bss_status (*pass)(bss_job *job, const bss_pass *pass, double *sums, double *weight);

    /* y becomes matrix * y, for a matrix of rows by n with rows <= n. It empties the set. */
    bss_status (*apply)(bss_job *job, const double *matrix, int64_t rows);
    /* Grows the set by `count` matrices of a kind, and points to them for the stage to fill.
     * `values` is NULL, or has the value of each one's origin. */
    bss_status (*add_matrices)(bss_job *job, int64_t kind, int64_t count, const double *values,
                               double **matrices);
    /* For the rest of the fit, y[t] becomes the sum of taps[k] * y[t - k]. It empties the set. */
    bss_status (*filter)(bss_job *job, const double *taps, int64_t count);
    /* Adds to the table's `preserves` for this run, where that depends on options or samples. */
    void (*preserve)(bss_job *job, int64_t facts);
    /* For a shorthand: the stages of this descriptor run in its place. */
    bss_status (*expand)(bss_job *job, const char *descriptor);

    /* Runs task(user, 0) to task(user, count - 1) on the host's threads. Tasks may not call the
     * host. */
    bss_status (*parallel)(bss_job *job, int64_t count, bss_task_fn task, void *user);
    /* Call it before a large allocation: it fails if the bytes are past the budget. */
    bss_status (*require_memory)(bss_job *job, double bytes);
    /* Call it between iterations that make no pass: it fails if the user has cancelled. */
    bss_status (*progress)(bss_job *job, double fraction);
    /* Replaces *decision by the first rank's. Use it for a branch that decides which passes run. */
    bss_status (*agree)(bss_job *job, int64_t *decision);

    /* The report. `criterion` may be NaN. A prediction holds until the next apply: n values as for
     * bss_model_interference, or else a formula that the host evaluates on the final outputs. */
    void (*report)(bss_job *job, int64_t iterations, int64_t converged, double criterion);
    void (*report_rank)(bss_job *job, int64_t rank);
    bss_status (*note)(bss_job *job, const char *line);
    bss_status (*predict)(bss_job *job, const double *interference, bss_interference_fn formula);

    /* Records why the stage fails, and returns `status`. */
    bss_status (*fail)(bss_job *job, bss_status status, const char *message);
} bss_host;

/* ---- Streams --------------------------------------------------------------------------------- */

/* The host checks and converts a stream's samples, writes its outputs, holds back silence and
 * dropouts, and hands the rest to a learner in blocks of one length. */

/* What is known of a stream with m channels and n outputs. */
typedef struct {
    const double *mean;       /* m */
    const double *unmixing;   /* n by m: outputs of unit variance, and zero rows beyond the rank */
    const double *covariance; /* m by m, of the channels */
    const double *kurtosis;   /* n real values, NaN where unknown */
    double samples;           /* how many it rests on; with 0, the covariance says nothing */
} bss_estimate;

typedef struct {
    int64_t size;
    int64_t is_complex;
    int64_t channels;
    int64_t components;
    int64_t standardize;    /* nonzero: principal components are those of unit-variance channels */
    double step, precision; /* a value v has been rounded to a step of step + precision * |v| */
    const bss_estimate *start; /* or NULL */
} bss_stream_setup;

/* Its functions run on the thread that pushes. They may not allocate, lock or call the host. */
typedef struct {
    int64_t size;
    void *self;
    int64_t update; /* the samples in each block */
    double memory;  /* about how many samples it remembers */
    /* Takes a tile of BSS_F64 channels, and points `estimate` at arrays of its own. Outputs keep
     * their order and sign. An estimate that is not finite is dropped, and `forget` is called. */
    void (*learn)(void *self, const bss_tile *tile, bss_estimate *estimate);
    /* The samples so far no longer apply, as when a channel has died or come alive. */
    void (*forget)(void *self);
    void (*destroy)(void *self); /* on any thread, after the last push; it may free */
} bss_learner;

/* Fills in `learner`, whose size the host has set. Of the host it calls only `option`,
 * `require_memory` and `fail`, and it keeps neither the job nor the setup. */
typedef bss_status (*bss_open_fn)(const bss_host *host, bss_job *job, const void *user,
                                  const bss_stream_setup *setup, bss_learner *learner);

/* ---- Stages ---------------------------------------------------------------------------------- */

enum {
    BSS_OPTION_WORD = 1,
    BSS_OPTION_INTEGER = 2,
    BSS_OPTION_REAL = 3,
    BSS_OPTION_INTEGERS = 4, /* 3, 1:12 or [1:4, 8, 16] */
    BSS_OPTION_REALS = 5     /* 0.1 or [0.1, 0.25] */
};

typedef struct {
    int64_t size;
    const char *name;
    int64_t type;
    const char *default_value; /* as a descriptor would give it */
    double minimum, maximum;   /* inclusive */
    const char *words;         /* such as "pca zca"; a numeric option may have some, or NULL */
    const char *help;
} bss_option;

enum {
    BSS_TRAIT_COMPLEX = 1,      /* takes complex samples as well as real ones */
    BSS_TRAIT_IN_ORDER = 2,     /* must see the samples in order, so cannot run across ranks */
    BSS_TRAIT_WORKING_COPY = 4, /* fails unless a working copy fits */
    BSS_TRAIT_SHORTHAND = 8     /* only calls `expand` */
};

/* Several threads may run a stage at once, each with its own job. */
typedef bss_status (*bss_stage_fn)(const bss_host *host, bss_job *job, const void *user);

typedef struct {
    int64_t size;
    const char *name;
    const char *help;
    int64_t needs;     /* facts that must hold before */
    int64_t provides;  /* facts that hold after */
    int64_t preserves; /* facts that hold after if they did before; full rank always does */
    int64_t traits;
    const bss_option *options;
    int64_t option_count;
    bss_stage_fn run;
    /* May be NULL. Refuses options that conflict, at parsing, and calls only `option` and `fail`.
     */
    bss_stage_fn check;
    const void *user;
    bss_open_fn open; /* NULL unless the stage can end the pipeline of a stream */
} bss_stage;

enum { BSS_PLUGIN_VERSION = 1 };

typedef struct bss_plugin {
    int64_t size;
    int64_t version; /* BSS_PLUGIN_VERSION; a host refuses a version later than its own */
    const bss_stage *const *stages;
    int64_t stage_count;
} bss_plugin;

/* The one symbol that a module defines. It is called once, and the module is never unloaded. */
BSS_API const bss_plugin *bss_plugin_v1(void);

#ifdef __cplusplus
}
#endif

#endif
