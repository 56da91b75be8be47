// Files whose every error becomes a message that names them.
#pragma once

#include "failure.hpp"

#include <string_view>

namespace bss::cli {

class File {
  public:
    File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
    File(File &&other) noexcept;
    File &operator=(File &&) = delete;
    ~File();

    static File open(const std::string &path);
    // Space in the temporary folder that vanishes with the process.
    static File scratch();

    int descriptor() const { return descriptor_; }
    const std::string &name() const { return name_; }
    Index size() const;

    // Exactly `bytes`, or an error.
    void read(Index offset, void *into, Index bytes) const;
    std::string read(Index offset, Index bytes) const;

    void write(const void *from, Index bytes);
    void write(std::string_view text) { write(text.data(), std::ssize(text)); }

  private:
    int descriptor_;
    std::string name_;
};

// An output that takes its name only when it is complete. After an error or a signal, nothing of
// it is left and an older file of that name is whole.
class PendingFile {
  public:
    explicit PendingFile(const std::string &path);
    PendingFile(const PendingFile &) = delete;
    ~PendingFile();

    File &file() { return file_; }

    // Renames the outputs once all of them are on the disk. Null entries are skipped.
    static void commit(std::initializer_list<PendingFile *> outputs);

  private:
    File create(const std::string &path);

    std::string target_, draft_; // a device or a pipe is written directly, and has no draft
    File file_;
};

// Refuses an output that is also an input or another output. Empty paths are skipped.
void require_distinct(const std::vector<std::string> &inputs,
                      const std::vector<std::string> &outputs);

} // namespace bss::cli
