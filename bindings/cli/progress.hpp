// A progress bar, drawn only on a terminal and only once the work has lasted a moment.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <unistd.h>

namespace bss::cli {

class Progress {
  public:
    Progress() = default;
    Progress(const Progress &) = delete;
    ~Progress() {
        if (drawn_) {
            std::fputs("\r\033[K", stderr);
        }
    }

    void show(const char *task, double fraction) {
        if (!on_terminal_ || Clock::now() < due_) {
            return;
        }
        constexpr int width = 30;
        fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
        const std::string bar(std::size_t(fraction * width), '#');
        std::fprintf(stderr, "\r%-12s [%-*s] %3.0f%%\033[K", task, width, bar.c_str(),
                     100 * fraction);
        drawn_ = true;
        due_ = Clock::now() + std::chrono::milliseconds(100);
    }

  private:
    using Clock = std::chrono::steady_clock;

    bool on_terminal_ = isatty(STDERR_FILENO) != 0, drawn_ = false;
    Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(300);
};

} // namespace bss::cli
