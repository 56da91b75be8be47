/* libbss: blind source separation.
 *
 * Every method yields  sources = unmixing * (x - mean),  with sources of unit variance, ordered by
 * falling explained variance. Indices count from 0.
 *
 * A call that takes a context returns a status and leaves its message in the context. No array is
 * kept after a call returns. The library never prints, exits or changes a process-wide setting. */
#ifndef BSS_BSS_H
#define BSS_BSS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BSS_API __attribute__((visibility("default")))

/* 0 is success, a positive status is a usable result with a caveat, a negative one is an error. */
typedef int32_t bss_status;
enum {
    BSS_OK = 0,
    BSS_NOT_CONVERGED = 1,    /* a stage reached its iteration limit; the result is its best */
    BSS_ERROR_ARGUMENT = -1,  /* a null pointer, a wrong shape or type, overlapping arrays */
    BSS_ERROR_PIPELINE = -2,  /* a descriptor that is malformed or does not suit the call */
    BSS_ERROR_DATA = -3,      /* samples that cannot be separated: NaN, too few, too low a rank */
    BSS_ERROR_MEMORY = -4,    /* past the memory budget or a size limit, or allocation failed */
    BSS_ERROR_NUMERICAL = -5, /* a solver broke down */
    BSS_ERROR_PLUGIN = -6,    /* a module broke the rules of <bss/plugin.h> */
    BSS_ERROR_IO = -7,        /* a file, a source callback or a collective hook failed */
    BSS_ERROR_FORMAT = -8,    /* a model file is damaged or too new */
    BSS_ERROR_CANCELLED = -9, /* the progress callback asked to stop */
    BSS_ERROR_INTERNAL = -10  /* a bug in libbss */
};

/* The version of the loaded library, such as "1.0.0". */
BSS_API const char *bss_version(void);

/* ---- Arrays ---------------------------------------------------------------------------------- */

/* Element types. A complex element is a real part followed by an imaginary part. */
enum { BSS_F64 = 1, BSS_F32 = 2, BSS_C128 = 3, BSS_C64 = 4, BSS_I16 = 5, BSS_I32 = 6, BSS_U8 = 7 };

/* Signals have one row per channel and one column per sample. Strides count elements and may be
 * negative; data needs no alignment. A vector is one row or one column. A buffer has a
 * floating-point type, complex where the result is, and may not overlap an input. */
typedef struct {
    const void *data;
    int64_t type, rows, cols, row_stride, col_stride;
} bss_view;

typedef struct {
    void *data;
    int64_t type, rows, cols, row_stride, col_stride;
} bss_buffer;

/* One row after another, as in x[channels][samples]. */
static inline bss_view bss_planar(const void *data, int64_t type, int64_t rows, int64_t cols) {
    const bss_view view = {data, type, rows, cols, cols, 1};
    return view;
}

/* One column after another, as in x[samples][channels]. */
static inline bss_view bss_interleaved(const void *data, int64_t type, int64_t rows, int64_t cols) {
    const bss_view view = {data, type, rows, cols, 1, rows};
    return view;
}

static inline bss_buffer bss_planar_buffer(void *data, int64_t type, int64_t rows, int64_t cols) {
    const bss_buffer buffer = {data, type, rows, cols, cols, 1};
    return buffer;
}

static inline bss_buffer bss_interleaved_buffer(void *data, int64_t type, int64_t rows,
                                                int64_t cols) {
    const bss_buffer buffer = {data, type, rows, cols, 1, rows};
    return buffer;
}

/* ---- Contexts -------------------------------------------------------------------------------- */

/* Owns the worker threads, the settings and the last message. It belongs to one thread at a time,
 * and still works in a forked child. Reuse it: its threads start once. */
typedef struct bss_context bss_context;

BSS_API bss_status bss_context_create(bss_context **context);
BSS_API void bss_context_destroy(bss_context *context); /* every destroy function takes NULL */

/* Why the last call returned a status other than BSS_OK, else "". Valid until the next call. */
BSS_API const char *bss_context_error(const bss_context *context);

/* 0, the default, uses every core that the process is allowed. Results do not depend on it. */
BSS_API bss_status bss_context_set_threads(bss_context *context, int64_t threads);

/* The bytes that a fit may allocate. 0, the default, is half of the memory available. */
BSS_API bss_status bss_context_set_memory(bss_context *context, int64_t bytes);

/* Runs at each stage of a fit and then about every 10 ms, on the calling thread, and must not use
 * the context. `fraction` is the part done of the stage's current pass or solver. Return nonzero to
 * cancel. */
typedef int32_t (*bss_progress_fn)(void *user, const char *stage, double fraction);

/* The callback is kept until it is replaced; NULL removes it. */
BSS_API bss_status bss_context_set_progress(bss_context *context, bss_progress_fn progress,
                                            void *user);

/* Collective hooks run on the calling thread and return 0 on success. `reduce` replaces the values
 * on every rank by their sum over the ranks; `broadcast` replaces the bytes by those of `root`. */
typedef int32_t (*bss_reduce_fn)(void *user, double *values, int64_t count);
typedef int32_t (*bss_broadcast_fn)(void *user, void *bytes, int64_t count, int64_t root);

/* Makes every later fit collective: each rank calls it with its share of the samples, and all get
 * the same model or the same error. The hooks are kept until replaced; one rank needs none. */
BSS_API bss_status bss_context_set_collective(bss_context *context, int64_t rank, int64_t ranks,
                                              bss_reduce_fn reduce, bss_broadcast_fn broadcast,
                                              void *user);

/* ---- Fitting --------------------------------------------------------------------------------- */

/* A model is immutable and may be shared between threads. A function that makes one sets *model to
 * NULL on an error; otherwise the caller destroys it. */
typedef struct bss_model bss_model;

/* `pipeline` is a descriptor such as "whiten(components=20) | jade | oforia". NULL or "" is "auto".
 */
BSS_API bss_status bss_fit(bss_context *context, const char *pipeline, const bss_view *x,
                           bss_model **model);

/* `weights` is a real vector with a value of 0 or more for each sample; a mask is zeros and ones.
 * A sample of weight 0 may hold anything, and lags and filters do not reach across it. */
BSS_API bss_status bss_fit_weighted(bss_context *context, const char *pipeline, const bss_view *x,
                                    const bss_view *weights, bss_model **model);

/* Fits `count` segments of one type and channel count; lags and filters stay inside each.
 *   weights  NULL, or `count` vectors, of which those with NULL data stand for all ones
 *   steps    NULL, or the quantisation step of each channel (0 for none), for finding the rank
 *   start    NULL, or a model whose unmixing matrix the pipeline continues from */
BSS_API bss_status bss_fit_segments(bss_context *context, const char *pipeline,
                                    const bss_view *segments, const bss_view *weights,
                                    int64_t count, const bss_view *steps, const bss_model *start,
                                    bss_model **model);

/* The next samples of a source. The arrays are the callback's, and stay valid until its next call.
 */
typedef struct {
    bss_view samples;       /* no columns: the end */
    bss_view weights;       /* NULL data: all ones */
    int64_t starts_segment; /* nonzero: these samples do not follow the last block's in time */
} bss_block;

/* Both run on the calling thread, during the fit alone, and return 0 on success. `read` fills in a
 * zeroed block. `rewind` comes before every reading, and each must give the same samples. */
typedef int32_t (*bss_read_fn)(void *user, bss_block *block);
typedef int32_t (*bss_rewind_fn)(void *user);

/* Fits samples that need not fit in memory. `steps` and `start` are as for bss_fit_segments. */
BSS_API bss_status bss_fit_source(bss_context *context, const char *pipeline, bss_read_fn read,
                                  bss_rewind_fn rewind, void *user, const bss_view *steps,
                                  const bss_model *start, bss_model **model);

/* Checks a descriptor's syntax, stages and options without any samples. */
BSS_API bss_status bss_check_pipeline(bss_context *context, const char *pipeline);

/* Finds the matrix V, with rows of unit length, that makes every V * M * V' most nearly diagonal,
 * for `count` symmetric or Hermitian matrices M. `solver` is "jade" (the default, for a unitary V)
 * or "acdc", with any options. `weights` is NULL or a vector with one value for each matrix. */
BSS_API bss_status bss_diagonalize(bss_context *context, const char *solver,
                                   const bss_view *matrices, const bss_view *weights, int64_t count,
                                   const bss_buffer *diagonalizer);

/* ---- Using a model --------------------------------------------------------------------------- */

/* These three refuse NaN and infinity, and the output is then unspecified. */

/* sources = unmixing * (x - mean) */
BSS_API bss_status bss_transform(bss_context *context, const bss_model *model, const bss_view *x,
                                 const bss_buffer *sources);

/* x = mixing * sources + mean */
BSS_API bss_status bss_inverse_transform(bss_context *context, const bss_model *model,
                                         const bss_view *sources, const bss_buffer *x);

/* cleaned = x - mixing[:, components] * sources[components], which keeps what whitening dropped. */
BSS_API bss_status bss_remove(bss_context *context, const bss_model *model, const bss_view *x,
                              const int64_t *components, int64_t count, const bss_buffer *cleaned);

/* Given NULL or an index out of range, a getter without a context returns 0, NaN or NULL. Its
 * strings live as long as the model. */
BSS_API int64_t bss_model_type(const bss_model *model); /* BSS_F64 or BSS_C128 */
BSS_API int64_t bss_model_channels(const bss_model *model);
BSS_API int64_t bss_model_components(const bss_model *model);
BSS_API const char *bss_model_channel_name(const bss_model *model, int64_t channel); /* or NULL */

/* A vector of channels; components by channels; channels by components. */
BSS_API bss_status bss_model_mean(bss_context *context, const bss_model *model,
                                  const bss_buffer *out);
BSS_API bss_status bss_model_unmixing(bss_context *context, const bss_model *model,
                                      const bss_buffer *out);
BSS_API bss_status bss_model_mixing(bss_context *context, const bss_model *model,
                                    const bss_buffer *out);

BSS_API void bss_model_destroy(bss_model *model);

/* ---- The report ------------------------------------------------------------------------------ */

/* The resolved descriptor, which gives the same result when passed to a fit. */
BSS_API const char *bss_model_pipeline(const bss_model *model);
BSS_API int64_t bss_model_rank(const bss_model *model);
BSS_API int64_t bss_model_samples(const bss_model *model); /* those of nonzero weight */

/* What the user should know, a line each: why the rank is low, what is too Gaussian to separate.
 * The text counts channels and components from 1, and is "" if there is nothing to say. */
BSS_API const char *bss_model_notes(const bss_model *model);

/* The stages that ran. The criterion is the value that a stage optimises, or NaN. */
BSS_API int64_t bss_model_stages(const bss_model *model);
BSS_API const char *bss_model_stage_name(const bss_model *model, int64_t stage);
BSS_API int64_t bss_model_stage_iterations(const bss_model *model, int64_t stage);
BSS_API int64_t bss_model_stage_converged(const bss_model *model, int64_t stage);
BSS_API double bss_model_stage_criterion(const bss_model *model, int64_t stage);

/* Real vectors with a value for each component, NaN where it is unknown: the excess kurtosis; the
 * fraction of the channels' total variance; the predicted power of the other sources in it, as a
 * fraction of its own, which is 1 if it cannot be separated. */
BSS_API bss_status bss_model_kurtosis(bss_context *context, const bss_model *model,
                                      const bss_buffer *out);
BSS_API bss_status bss_model_explained_variance(bss_context *context, const bss_model *model,
                                                const bss_buffer *out);
BSS_API bss_status bss_model_interference(bss_context *context, const bss_model *model,
                                          const bss_buffer *out);

/* The correlation of the sources, components by components: the identity after an orthogonal
 * method. */
BSS_API bss_status bss_model_correlation(bss_context *context, const bss_model *model,
                                         const bss_buffer *out);

/* ---- Making and storing models --------------------------------------------------------------- */

/* Keeps the matrices as given. NULL is zeros for `mean`, and the pseudo-inverse for `mixing`. */
BSS_API bss_status bss_model_create(bss_context *context, const bss_view *mean,
                                    const bss_view *unmixing, const bss_view *mixing,
                                    bss_model **model);

/* A copy of the model with a UTF-8 name for each of its `count` channels. */
BSS_API bss_status bss_model_with_names(bss_context *context, const bss_model *model,
                                        const char *const *names, int64_t count, bss_model **named);

/* Model files are JSON and round-trip exactly. A failed save leaves an older file whole. */
BSS_API bss_status bss_model_save(bss_context *context, const bss_model *model, const char *path);
BSS_API bss_status bss_model_load(bss_context *context, const char *path, bss_model **model);

/* The same text in memory. *json is the context's, and valid until the next bss_model_to_json. */
BSS_API bss_status bss_model_to_json(bss_context *context, const bss_model *model,
                                     const char **json);
BSS_API bss_status bss_model_from_json(bss_context *context, const char *json, int64_t length,
                                       bss_model **model);

/* ---- Streams --------------------------------------------------------------------------------- */

/* Separates samples as they arrive. One thread at a time pushes; any thread may take a model or
 * freeze the stream meanwhile, with a context of its own. */
typedef struct bss_stream bss_stream;

/* `pipeline` ends in a streaming stage; NULL or "" is "aijo", or "easi" for a complex `type`. */
BSS_API bss_status bss_stream_create(bss_context *context, const char *pipeline, int64_t type,
                                     int64_t channels, bss_stream **stream);

/* A stream that starts from a model, with its channels, its outputs and their order. */
BSS_API bss_status bss_stream_create_from(bss_context *context, const char *pipeline, int64_t type,
                                          const bss_model *start, bss_stream **stream);

/* Fixed at creation. Outputs beyond the current rank are zero. */
BSS_API int64_t bss_stream_components(const bss_stream *stream);

/* Takes a block of any length and writes its sources, unless `sources` is NULL. It allocates
 * nothing and takes no lock. A block with NaN or infinity is refused and changes nothing. */
BSS_API bss_status bss_stream_push(bss_context *context, bss_stream *stream, const bss_view *x,
                                   const bss_buffer *sources);

/* While `frozen` is nonzero, pushes apply the current model and learn nothing. */
BSS_API bss_status bss_stream_freeze(bss_context *context, bss_stream *stream, int64_t frozen);

/* The current model, in the order and with the signs of the stream's outputs. */
BSS_API bss_status bss_stream_model(bss_context *context, const bss_stream *stream,
                                    bss_model **model);

BSS_API void bss_stream_destroy(bss_stream *stream);

/* ---- Stages ---------------------------------------------------------------------------------- */

/* Lists the stages by name. The strings below are valid until the context's next listing. */
BSS_API bss_status bss_list_stages(bss_context *context, int64_t *count);
BSS_API const char *bss_stage_name(const bss_context *context, int64_t stage);
BSS_API const char *bss_stage_help(const bss_context *context, int64_t stage);

/* The stage's whole table as a JSON object: name, help, needs, provides, traits (arrays of words)
 * and options, each with name, type, default, help, words and, for numbers, minimum and maximum. */
BSS_API const char *bss_stage_json(const bss_context *context, int64_t stage);

/* Both add stages for the whole process, ahead of those in BSS_PLUGIN_PATH and the built-in ones.
 * A registered table (see <bss/plugin.h>) and all it points to must last until the process ends. */
struct bss_plugin;
BSS_API bss_status bss_register_plugin(bss_context *context, const struct bss_plugin *plugin);
BSS_API bss_status bss_add_plugin_directory(bss_context *context, const char *directory);

#ifdef __cplusplus
}
#endif

#endif
