// The entry symbol of a module, and the barrier that keeps exceptions inside it.
#include "common/stage.hpp"

namespace bss {
namespace {

// Fixed in size, since stages are listed while the module loads, when nothing may throw.
constinit std::array<const bss_stage *, 64> entries{};
constinit bss_plugin plugin{sizeof(bss_plugin), BSS_PLUGIN_VERSION, entries.data(), 0};

template <class Body> bss_status guarded(const bss_host *host, bss_job *handle, Body body) {
    try {
        Job job(*host, handle);
        body(job);
        return BSS_OK;
    } catch (...) {
        const Failure failure = current_failure();
        return host->fail(handle, failure.status, failure.message);
    }
}

bss_status run(const bss_host *host, bss_job *handle, const void *user) {
    const auto &table = *static_cast<const StageTable *>(user);
    return guarded(host, handle, [&](Job &job) {
        (job.state().is_complex ? table.run_complex : table.run)(job);
    });
}

bss_status check(const bss_host *host, bss_job *handle, const void *user) {
    return guarded(host, handle, static_cast<const StageTable *>(user)->check);
}

bss_status open(const bss_host *host, bss_job *handle, const void *user,
                const bss_stream_setup *setup, bss_learner *entry) {
    return guarded(host, handle, [&](Job &job) {
        std::unique_ptr<Learner> learner = static_cast<const StageTable *>(user)->open(job, *setup);
        entry->update = learner->update();
        entry->memory = learner->memory();
        entry->learn = [](void *self, const bss_tile *tile, bss_estimate *estimate) {
            *estimate = static_cast<Learner *>(self)->learn(
                {.y = {static_cast<double *>(tile->data), tile->rows, tile->stride},
                 .scratch = {},
                 .weights = static_cast<const double *>(tile->weights),
                 .length = tile->length,
                 .first = tile->first});
        };
        entry->forget = [](void *self) { static_cast<Learner *>(self)->forget(); };
        entry->destroy = [](void *self) { delete static_cast<Learner *>(self); };
        entry->self = learner.release();
    });
}

} // namespace

Stage::Stage(const StageTable &table) noexcept
    : table_(table), entry_{.size = sizeof(bss_stage),
                            .name = table.name,
                            .help = table.help,
                            .needs = table.needs,
                            .provides = table.provides,
                            .preserves = table.preserves,
                            .traits = table.traits |
                                      (table.run_complex != nullptr ? BSS_TRAIT_COMPLEX : 0),
                            .options = table.options.data(),
                            .option_count = std::ssize(table.options),
                            .run = run,
                            .check = table.check != nullptr ? check : nullptr,
                            .user = &table_,
                            .open = table.open != nullptr ? open : nullptr} {
    if (plugin.stage_count < std::ssize(entries)) {
        entries[plugin.stage_count++] = &entry_;
    }
}

} // namespace bss

const bss_plugin *bss_plugin_v1() { return &bss::plugin; }
