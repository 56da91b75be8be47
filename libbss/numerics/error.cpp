#include "numerics/error.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace bss {

std::string number_text(double value) {
    if (std::abs(value) < 1e15 && value == std::trunc(value)) {
        return std::to_string(static_cast<Index>(value));
    }
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

std::string bytes_text(double bytes) {
    constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) {
        bytes /= 1000;
    }
    return text(std::round(10 * bytes) / 10, " ", units[unit]);
}

Failure current_failure() noexcept {
    try {
        throw;
    } catch (const Error &error) {
        return {error.status(), error.what()};
    } catch (const std::bad_alloc &) {
        return {BSS_ERROR_MEMORY, "out of memory"};
    } catch (const std::length_error &) {
        return {BSS_ERROR_MEMORY, "out of memory"};
    } catch (const std::exception &error) {
        return {BSS_ERROR_INTERNAL, error.what()};
    } catch (...) {
        return {BSS_ERROR_INTERNAL, "an unknown exception"};
    }
}

} // namespace bss
