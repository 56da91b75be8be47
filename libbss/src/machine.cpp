#include "src/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <memory>

namespace bss {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// The start of a small system file, or "".
std::string contents(const std::string &path) {
    const std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path.c_str(), "re"), std::fclose);
    std::string start(file ? 4096 : 0, '\0');
    start.resize(file ? std::fread(start.data(), 1, start.size(), file.get()) : 0);
    return start;
}

// The positive integer that follows `label`; anything else, such as "max" or -1, is no limit.
double limit_after(const std::string &lines, std::string_view label = "") {
    const std::size_t at = lines.find(label);
    const long long value =
        at == std::string::npos ? 0 : std::strtoll(&lines[at + label.size()], nullptr, 10);
    return value > 0 ? static_cast<double>(value) : unlimited;
}

// The lowest limit(folder) over the process's control group and its ancestors.
template <class Limit> double lowest_in_cgroup(Limit limit) {
    const std::string groups = "\n" + contents("/proc/self/cgroup");
    const std::size_t at = groups.find("\n0::/");
    std::string group =
        at == std::string::npos ? "" : groups.substr(at + 4, groups.find('\n', at + 1) - at - 4);
    double lowest = limit("/sys/fs/cgroup");
    for (; group.size() > 1; group.resize(group.rfind('/'))) {
        lowest = std::min(lowest, limit("/sys/fs/cgroup" + group));
    }
    return lowest;
}

double cpu_quota() {
    const auto share = [](double quota, double period) {
        return period < unlimited ? quota / period : unlimited;
    };
    const double version_1 = share(limit_after(contents("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")),
                                   limit_after(contents("/sys/fs/cgroup/cpu/cpu.cfs_period_us")));
    return std::min(version_1, lowest_in_cgroup([&](const std::string &folder) {
                        const std::string line = contents(folder + "/cpu.max");
                        return share(limit_after(line), limit_after(line, " "));
                    }));
}

// A group's limit less its anonymous memory; its file cache can be reclaimed.
double room_in_group(const std::string &folder, const char *limit_file, const char *used_label) {
    const double limit = limit_after(contents(folder + limit_file));
    if (limit == unlimited) {
        return unlimited;
    }
    const double used = limit_after(contents(folder + "/memory.stat"), used_label);
    return used < unlimited ? std::max(0.0, limit - used) : limit;
}

Index read_available_memory() {
    return static_cast<Index>(std::min(
        {static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
         1024 * limit_after(contents("/proc/meminfo"), "MemAvailable:"),
         room_in_group("/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss "),
         lowest_in_cgroup([](const std::string &folder) {
             return room_in_group(folder, "/memory.max", "anon ");
         })}));
}

} // namespace

Index allowed_cores() {
    static const double quota = cpu_quota();
    cpu_set_t cores;
    const long count = sched_getaffinity(0, sizeof cores, &cores) == 0
                           ? CPU_COUNT(&cores)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return static_cast<Index>(std::clamp(std::ceil(quota), 1.0, static_cast<double>(count)));
}

Index available_memory() {
    // Reading the files takes as long as a small fit, so an answer serves for a second.
    static std::atomic<Index> bytes;
    static std::atomic<Index> second{-1};
    const Index now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::seconds(1);
    if (second != now) {
        bytes = read_available_memory();
        second = now;
    }
    return bytes;
}

} // namespace bss
