// The one exception type. The barriers around the C API and around each stage turn it into a
// status.
#pragma once

#include <bss/bss.h>

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bss {

using Index = std::int64_t;

// The shortest text that reads back as the same number, whatever the locale.
std::string number_text(double value);

// Such as "1.5 GB".
std::string bytes_text(double bytes);

// Joins text and numbers into a message.
template <class... Parts> std::string text(const Parts &...parts) {
    std::string joined;
    const auto append = [&joined]<class Part>(const Part &part) {
        if constexpr (std::floating_point<Part>) {
            joined += number_text(part);
        } else if constexpr (std::integral<Part>) {
            joined += std::to_string(part);
        } else {
            joined += part;
        }
    };
    (append(parts), ...);
    return joined;
}

class Error : public std::runtime_error {
  public:
    template <class... Parts>
    explicit Error(bss_status status, const Parts &...parts)
        : std::runtime_error(text(parts...)), status_(status) {}

    bss_status status() const { return status_; }

  private:
    bss_status status_;
};

struct Failure {
    bss_status status;
    const char *message; // lives as long as the exception
};

// Describes the exception that is being handled, without allocating.
Failure current_failure() noexcept;

} // namespace bss
