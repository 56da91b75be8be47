/* A module whose stages misbehave. With TOO_NEW it asks for a later host; with NO_ENTRY it is no
 * module. */
#include <bss/plugin.h>

#include <math.h>
#include <stddef.h>

static bss_status give_nan(const bss_host *host, bss_job *job, const void *user) {
    (void)user;
    const double matrix[] = {1, 0, NAN, 1};
    host->apply(job, matrix, 2);
    return BSS_OK;
}

static bss_status give_singular(const bss_host *host, bss_job *job, const void *user) {
    (void)user;
    const double matrix[] = {1, 1, 1, 1};
    return host->apply(job, matrix, 2);
}

static bss_status refuse(const bss_host *host, bss_job *job, const void *user) {
    return user != NULL ? host->fail(job, BSS_ERROR_DATA, user) : BSS_ERROR_NUMERICAL;
}

static bss_status recurse(const bss_host *host, bss_job *job, const void *user) {
    return host->expand(job, user);
}

#define STAGE(...)                                                                                 \
    &(const bss_stage) { .size = sizeof(bss_stage), .help = "Misbehaves", __VA_ARGS__ }

static const bss_stage *const stages[] = {
    STAGE(.name = "give_nan", .run = give_nan),
    STAGE(.name = "give_singular", .run = give_singular),
    STAGE(.name = "refuse", .run = refuse, .user = "not today"),
    STAGE(.name = "mute", .run = refuse),
    STAGE(.name = "recurse", .run = recurse, .traits = BSS_TRAIT_SHORTHAND, .user = "recurse"),
    STAGE(.name = "blocks", .run = refuse, .user = "found ahead of the built-in stage"),
};

#ifdef TOO_NEW
#define VERSION (BSS_PLUGIN_VERSION + 1)
#else
#define VERSION BSS_PLUGIN_VERSION
#endif

#ifdef NO_ENTRY
#define bss_plugin_v1 some_other_symbol
#endif

const bss_plugin *bss_plugin_v1(void) {
    static const bss_plugin plugin = {sizeof plugin, VERSION, stages,
                                      sizeof stages / sizeof stages[0]};
    return &plugin;
}
