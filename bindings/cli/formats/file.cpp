#include "formats/file.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace bss::cli {
namespace fs = std::filesystem;

namespace {

// One for each kind of output: samples, model and plot.
std::array<std::atomic<const char *>, 3> drafts;

void swap_draft(const char *from, const char *to) {
    for (auto &draft : drafts) {
        if (draft == from) {
            draft = to;
            return;
        }
    }
}

void discard_drafts(int signal) {
    std::string_view message;
    for (const char *draft : drafts) {
        if (draft != nullptr) {
            unlink(draft);
            message = "\nbss: interrupted; no output was written\n";
        }
    }
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void discard_drafts_on_signals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        if (std::signal(signal, discard_drafts) == SIG_IGN) { // as under nohup
            std::signal(signal, SIG_IGN);
        }
    }
}

fs::path resolved(const std::string &path) { return fs::weakly_canonical(fs::absolute(path)); }

} // namespace

File::File(File &&other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

File File::open(const std::string &path) {
    File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path);
    if (file.descriptor_ < 0) {
        system_failure("cannot open ", path);
    }
    if (!fs::is_regular_file(path)) {
        bad_use(path, " is not a regular file; `bss stream` reads from a pipe");
    }
    return file;
}

File File::scratch() {
    const fs::path folder = fs::temp_directory_path();
    std::string path = folder / "bss-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) {
        system_failure("cannot create a file in ", folder.string(), " (TMPDIR)");
    }
    unlink(path.c_str());
    return {descriptor, cat("a temporary file in ", folder.string(), " (TMPDIR)")};
}

Index File::size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) {
        system_failure("cannot read ", name_);
    }
    return status.st_size;
}

void File::read(Index offset, void *into, Index bytes) const {
    for (Index done = 0; done < bytes;) {
        const Index got =
            pread(descriptor_, static_cast<char *>(into) + done, bytes - done, offset + done);
        if (got < 0) {
            system_failure("cannot read ", name_);
        }
        if (got == 0) {
            bad_data(name_, " is truncated: it ends before byte ", offset + bytes);
        }
        done += got;
    }
}

std::string File::read(Index offset, Index bytes) const {
    std::string text(bytes, '\0');
    read(offset, text.data(), bytes);
    return text;
}

void File::write(const void *from, Index bytes) {
    for (Index done = 0; done < bytes;) {
        const Index put =
            ::write(descriptor_, static_cast<const char *>(from) + done, bytes - done);
        if (put < 0) {
            system_failure("cannot write ", name_);
        }
        done += put;
    }
}

PendingFile::PendingFile(const std::string &path) : file_(create(path)) {}

File PendingFile::create(const std::string &path) {
    struct stat older {};
    const bool exists = stat(path.c_str(), &older) == 0;
    int descriptor = -1;
    if (exists && !S_ISREG(older.st_mode)) {
        descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (!exists || access(path.c_str(), W_OK) == 0) {
        static int serial = 0;
        target_ = resolved(path);
        draft_ = fs::path(target_).replace_filename(cat(".bss-", getpid(), '-', ++serial));
        discard_drafts_on_signals();
        swap_draft(nullptr, draft_.c_str());
        descriptor = open(draft_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? older.st_mode & 0777 : 0666);
    }
    if (descriptor < 0) {
        swap_draft(draft_.c_str(), nullptr);
        system_failure("cannot write ", path);
    }
    return {descriptor, path};
}

PendingFile::~PendingFile() {
    if (!draft_.empty()) {
        unlink(draft_.c_str());
        swap_draft(draft_.c_str(), nullptr);
    }
}

void PendingFile::commit(std::initializer_list<PendingFile *> outputs) {
    std::vector<PendingFile *> drafted(outputs);
    std::erase_if(drafted, [](PendingFile *output) { return !output || output->draft_.empty(); });
    for (PendingFile *output : drafted) {
        if (fdatasync(output->file_.descriptor()) != 0) {
            system_failure("cannot write ", output->file_.name());
        }
    }
    for (PendingFile *output : drafted) {
        if (rename(output->draft_.c_str(), output->target_.c_str()) != 0) {
            system_failure("cannot write ", output->file_.name());
        }
        swap_draft(output->draft_.c_str(), nullptr);
        output->draft_.clear();
    }
}

void require_distinct(const std::vector<std::string> &inputs,
                      const std::vector<std::string> &outputs) {
    std::vector<std::string> taken = inputs;
    for (const std::string &output : outputs) {
        const auto is_output = [&](const std::string &other) {
            std::error_code absent;
            return !other.empty() &&
                   (fs::equivalent(output, other, absent) || resolved(output) == resolved(other));
        };
        if (!output.empty() && std::ranges::any_of(taken, is_output)) {
            bad_use(output, " is also ",
                    std::ranges::any_of(inputs, is_output) ? "an input" : "another output",
                    "; choose another name");
        }
        taken.push_back(output);
    }
}

} // namespace bss::cli
