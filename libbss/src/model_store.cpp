// Models to and from files and memory.
#include "src/array.hpp"
#include "src/context.hpp"
#include "src/model_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>

using namespace bss;

namespace {

// A little above the text of the largest complex model.
constexpr Index max_file_bytes = 2'000'000'000;

using File = std::unique_ptr<FILE, int (*)(FILE *)>;

[[noreturn]] void fail(const char *action, const char *path, int code) {
    throw Error(BSS_ERROR_IO, "cannot ", action, " ", path, ": ",
                std::generic_category().message(code));
}

void require_model_size(Index bytes) {
    if (bytes > max_file_bytes) {
        throw Error(BSS_ERROR_FORMAT, "not a valid model: it is larger than ",
                    bytes_text(max_file_bytes));
    }
}

std::string read_file(const char *path) {
    const File file(std::fopen(path, "rbe"), std::fclose);
    struct stat about {};
    if (!file || fstat(fileno(file.get()), &about) != 0) {
        fail("read", path, errno);
    }
    require_model_size(about.st_size);
    std::string contents;
    std::array<char, 1 << 14> block;
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
        require_model_size(std::ssize(contents.append(block.data(), count)));
    }
    if (std::ferror(file.get()) != 0) {
        fail("read", path, errno);
    }
    return contents;
}

bool write_all(const File &file, const std::string &contents) {
    return file &&
           std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
           std::fflush(file.get()) == 0;
}

// Writes beside the target and renames, so that a reader finds the old file or the new one, whole.
void replace_file(const char *path, const std::string &contents) {
    struct stat old {};
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { // a pipe or a device must not be renamed over
        if (!write_all(File(std::fopen(path, "wbe"), std::fclose), contents)) {
            fail("write", path, errno);
        }
        return;
    }
    static std::atomic<Index> serial;
    char resolved[PATH_MAX];
    const std::string target = realpath(path, resolved) != nullptr ? resolved : path;
    const std::string draft = text(target, ".", getpid(), "-", serial++, ".part");
    const File file(std::fopen(draft.c_str(), "wbxe"), std::fclose);
    if (file && exists) {
        fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS);
    }
    if (!write_all(file, contents) || fsync(fileno(file.get())) != 0 ||
        std::rename(draft.c_str(), target.c_str()) != 0) {
        const int code = errno;
        if (file) {
            unlink(draft.c_str());
        }
        fail("write", path, code);
    }
}

} // namespace

bss_status bss_model_save(bss_context *context, const bss_model *model, const char *path) {
    return guarded(context, [&] {
        replace_file(&required(path, "path"), model_to_json(required(model, "model")));
    });
}

bss_status bss_model_load(bss_context *context, const char *path, bss_model **model) {
    return guarded(context, [&] {
        bss_model *&result = cleared(model);
        result = new bss_model(model_from_json(read_file(&required(path, "path"))));
    });
}

bss_status bss_model_to_json(bss_context *context, const bss_model *model, const char **json) {
    return guarded(context, [&] {
        const char *&result = required(json, "json") = nullptr;
        context->model_json = model_to_json(required(model, "model"));
        result = context->model_json.c_str();
    });
}

bss_status bss_model_from_json(bss_context *context, const char *json, int64_t length,
                               bss_model **model) {
    return guarded(context, [&] {
        bss_model *&result = cleared(model);
        if (length < 0) {
            throw Error(BSS_ERROR_ARGUMENT, "length is negative");
        }
        require_model_size(length);
        result = new bss_model(
            model_from_json({&required(json, "json"), static_cast<std::size_t>(length)}));
    });
}
