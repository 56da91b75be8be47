// Errors that end the command, and the text helpers that their messages need.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace bss::cli {

using Index = std::int64_t;

// What the user should know about a run that succeeded, a sentence each.
using Notes = std::vector<std::string>;

template <class... Parts> std::string cat(const Parts &...parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

inline std::string join(const std::vector<std::string> &items, const char *glue = ", ") {
    std::string text;
    for (const std::string &item : items) {
        text.append(&item == items.data() ? "" : glue).append(item);
    }
    return text;
}

inline std::string counted(Index count, const char *noun) {
    return cat(count, ' ', noun, count == 1 ? "" : "s");
}

// The values are the exit codes.
enum class Blame { data = 1, usage = 2, system = 3 };

struct Failure : std::runtime_error {
    Failure(Blame blame, const std::string &message) : runtime_error(message), blame(blame) {}
    Blame blame;
};

template <class... Parts> [[noreturn]] void bad_data(const Parts &...parts) {
    throw Failure(Blame::data, cat(parts...));
}

template <class... Parts> [[noreturn]] void bad_use(const Parts &...parts) {
    throw Failure(Blame::usage, cat(parts...));
}

// For a system call that has just failed.
template <class... Parts> [[noreturn]] void system_failure(const Parts &...parts) {
    const char *reason = std::strerror(errno);
    throw Failure(Blame::system, cat(parts..., ": ", reason));
}

} // namespace bss::cli
