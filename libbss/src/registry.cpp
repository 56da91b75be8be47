#include "src/registry.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace bss {
namespace {

using Stages = std::list<StageEntry>;

// A table from a module that may be older or newer than the host.
template <class Table> Table resized(const Table *table, std::size_t least, const char *what) {
    if (table == nullptr || table->size < static_cast<Index>(least)) {
        throw Error(BSS_ERROR_PLUGIN, "its ", what, " table is missing or too small");
    }
    Table copy{};
    std::memcpy(&copy, table, std::min<std::size_t>(table->size, sizeof copy));
    return copy;
}

StageEntry read_stage(const bss_stage *given) {
    StageEntry stage{resized(given, offsetof(bss_stage, user) + sizeof(void *), "stage"), {}};
    const bss_stage &table = stage.table;
    if (table.name == nullptr || table.help == nullptr || table.run == nullptr) {
        throw Error(BSS_ERROR_PLUGIN, "a stage has no name, help or run function");
    }
    const bss_option *next = table.options;
    for (Index i = 0; i < table.option_count; ++i) {
        const bss_option option = resized(next, sizeof(bss_option), "option");
        if (option.name == nullptr || option.help == nullptr || option.default_value == nullptr ||
            option.type < BSS_OPTION_WORD || option.type > BSS_OPTION_REALS) {
            throw Error(BSS_ERROR_PLUGIN, "an option of '", table.name,
                        "' has no name, help, default or known type");
        }
        stage.options.push_back(option);
        next =
            reinterpret_cast<const bss_option *>(reinterpret_cast<const char *>(next) + next->size);
    }
    return stage;
}

Stages read_plugin(const bss_plugin *given) {
    const bss_plugin plugin = resized(given, sizeof(bss_plugin), "plugin");
    if (plugin.version > BSS_PLUGIN_VERSION) {
        throw Error(BSS_ERROR_PLUGIN, "it is too new: it needs version ", plugin.version,
                    " of the plugin interface, and this library has ", Index{BSS_PLUGIN_VERSION});
    }
    Stages stages;
    for (Index i = 0; i < plugin.stage_count; ++i) {
        stages.push_back(read_stage(plugin.stages != nullptr ? plugin.stages[i] : nullptr));
    }
    return stages;
}

Stages load_module(const std::string &path) {
    void *module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void *entry = module != nullptr ? dlsym(module, "bss_plugin_v1") : nullptr;
    if (entry == nullptr) {
        const char *reason = dlerror();
        if (errno == ENOMEM || reason == nullptr) {
            throw std::bad_alloc();
        }
        throw Error(BSS_ERROR_PLUGIN, reason);
    }
    return read_plugin(reinterpret_cast<decltype(&bss_plugin_v1)>(entry)());
}

struct Folder {
    Stages stages;
    std::string skipped;
};

Folder load_folder(const std::string &path) {
    errno = 0;
    const std::unique_ptr<DIR, int (*)(DIR *)> directory(opendir(path.c_str()), closedir);
    if (!directory) {
        if (errno == ENOMEM) {
            throw std::bad_alloc();
        }
        return {{}, text("; cannot read ", path, ": ", std::generic_category().message(errno))};
    }
    std::vector<std::string> files;
    while (const dirent *entry = readdir(directory.get())) {
        if (std::string_view(entry->d_name).ends_with(".so")) {
            files.push_back(path + "/" + entry->d_name);
        }
    }
    std::sort(files.begin(), files.end());
    Folder folder;
    for (const std::string &file : files) {
        try {
            folder.stages.splice(folder.stages.end(), load_module(file));
        } catch (const Error &error) {
            folder.skipped += text("; skipped ", file, " (", error.what(), ")");
        }
    }
    return folder;
}

#ifndef BSS_STATIC
// Resolved while the library loads, since its own path may be relative to the working directory.
struct LibraryPath {
    char path[PATH_MAX] = "";
    LibraryPath() noexcept {
        Dl_info info{};
        if (dladdr(this, &info) == 0 || realpath(info.dli_fname, path) == nullptr) {
            path[0] = '\0';
        }
    }
} const library;
#endif

class Registry {
  public:
    std::mutex mutex;
    Folder registered;
    std::vector<std::string> directories;

    // Calls visit(folder) in the order of search, until it returns true.
    template <class Visit> void search(Visit visit) {
        const std::lock_guard lock(mutex);
        if (visit(registered)) {
            return;
        }
        for (const std::string &directory : directories) {
            if (visit(folder(directory))) {
                return;
            }
        }
        const char *variable = secure_getenv("BSS_PLUGIN_PATH");
        for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
            const std::string directory(rest.substr(0, rest.find(':')));
            rest.remove_prefix(std::min(rest.size(), directory.size() + 1));
            if (directory.starts_with('/') && visit(folder(directory))) {
                return;
            }
        }
        visit(built_in());
    }

  private:
    const Folder &folder(const std::string &path) {
        const auto found = folders_.find(path);
        return (found != folders_.end() ? found : folders_.emplace(path, load_folder(path)).first)
            ->second;
    }

    const Folder &built_in() {
        if (built_in_.stages.empty()) {
#ifdef BSS_STATIC
            built_in_.stages = read_plugin(bss_plugin_v1());
#else
            const std::string path = library.path;
            built_in_ = load_folder(path.substr(0, path.rfind('/')) + "/" BSS_MODULE_FOLDER);
#endif
        }
        return built_in_;
    }

    std::map<std::string, Folder> folders_;
    Folder built_in_;
};

// Never destroyed, since other threads may still be fitting while the process exits.
Registry &registry() {
    static Registry &instance = []() -> Registry & {
        auto *created = new Registry;
        const auto unlock = [] { registry().mutex.unlock(); };
        pthread_atfork([] { registry().mutex.lock(); }, unlock, unlock);
        return *created;
    }();
    return instance;
}

} // namespace

void register_plugin(const bss_plugin *plugin) {
    try {
        Stages stages = read_plugin(plugin);
        const std::lock_guard lock(registry().mutex);
        registry().registered.stages.splice(registry().registered.stages.begin(), stages);
    } catch (const Error &error) {
        throw Error(error.status(), "cannot register the plugin: ", error.what());
    }
}

void add_plugin_directory(const char *directory) {
    char absolute[PATH_MAX];
    if (realpath(directory, absolute) == nullptr) {
        throw Error(BSS_ERROR_IO, "cannot read ", directory, ": ",
                    std::generic_category().message(errno));
    }
    const std::lock_guard lock(registry().mutex);
    registry().directories.emplace_back(absolute);
}

const StageEntry *find_stage(std::string_view name) {
    const StageEntry *found = nullptr;
    registry().search([&](const Folder &folder) {
        const auto stage = std::find_if(folder.stages.begin(), folder.stages.end(),
                                        [&](const StageEntry &s) { return s.table.name == name; });
        found = stage != folder.stages.end() ? &*stage : nullptr;
        return found != nullptr;
    });
    return found;
}

std::vector<const StageEntry *> all_stages() {
    std::map<std::string_view, const StageEntry *> by_name;
    registry().search([&](const Folder &folder) {
        for (const StageEntry &stage : folder.stages) {
            by_name.emplace(stage.table.name, &stage);
        }
        return false;
    });
    std::vector<const StageEntry *> stages;
    stages.reserve(by_name.size());
    for (const auto &[name, stage] : by_name) {
        stages.push_back(stage);
    }
    return stages;
}

std::string skipped_modules() {
    std::string reasons;
    registry().search([&](const Folder &folder) {
        reasons += folder.skipped;
        return false;
    });
    return reasons;
}

} // namespace bss
