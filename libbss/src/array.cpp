#include "src/array.hpp"

#include <cstring>

namespace bss {
namespace {

template <class T> T read(const std::byte *at) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return value;
}

template <class T> void write(std::byte *at, T value) { std::memcpy(at, &value, sizeof value); }

bool is_empty(const bss_view &view) { return view.rows == 0 || view.cols == 0; }

// The first byte of an array and the one past its last.
std::pair<std::uintptr_t, std::uintptr_t> extent(const bss_view &view) {
    const Index size = element_size(view.type);
    const Index down = (view.rows - 1) * view.row_stride * size;
    const Index across = (view.cols - 1) * view.col_stride * size;
    const auto origin = reinterpret_cast<std::uintptr_t>(view.data);
    return {origin + std::min<Index>(down, 0) + std::min<Index>(across, 0),
            origin + std::max<Index>(down, 0) + std::max<Index>(across, 0) + size};
}

bool has_distinct_elements(const bss_buffer &buffer) {
    const Index down = std::abs(buffer.row_stride);
    const Index across = std::abs(buffer.col_stride);
    if (buffer.rows <= 1 || buffer.cols <= 1) {
        return (buffer.rows <= 1 || down > 0) && (buffer.cols <= 1 || across > 0);
    }
    return (across > 0 && down > across * (buffer.cols - 1)) ||
           (down > 0 && across > down * (buffer.rows - 1));
}

} // namespace

Index element_size(Index type) {
    switch (type) {
    case BSS_C128:
        return 16;
    case BSS_F64:
    case BSS_C64:
        return 8;
    case BSS_F32:
    case BSS_I32:
        return 4;
    case BSS_I16:
        return 2;
    case BSS_U8:
        return 1;
    default:
        return 0;
    }
}

Complex element(const bss_view &view, Index row, Index col) {
    const std::byte *at = address(view, row, col);
    switch (view.type) {
    case BSS_C128:
        return read<Complex>(at);
    case BSS_C64:
        return read<std::complex<float>>(at);
    case BSS_F64:
        return read<double>(at);
    case BSS_F32:
        return read<float>(at);
    case BSS_I32:
        return read<std::int32_t>(at);
    case BSS_I16:
        return read<std::int16_t>(at);
    default:
        return read<std::uint8_t>(at);
    }
}

const char *view_problem(const bss_view *view) {
    if (view == nullptr) {
        return "is NULL";
    }
    if (element_size(view->type) == 0) {
        return "has an unknown element type";
    }
    if (view->rows < 0 || view->cols < 0) {
        return "has a negative size";
    }
    if (is_empty(*view)) {
        return nullptr;
    }
    const auto real = [](Index value) { return std::abs(static_cast<double>(value)); };
    const double reach = real(view->rows - 1) * real(view->row_stride) +
                         real(view->cols - 1) * real(view->col_stride);
    constexpr double address_space = 0x1p52;
    if (std::max(reach, real(view->rows) * real(view->cols)) > address_space) {
        return "is too large: its sizes and strides overflow the memory that can be addressed";
    }
    return view->data == nullptr ? "has NULL data" : nullptr;
}

const char *buffer_problem(const bss_buffer *buffer) {
    if (buffer == nullptr) {
        return "is NULL";
    }
    const bss_view view = as_view(*buffer);
    if (const char *problem = view_problem(&view)) {
        return problem;
    }
    if (is_integer_type(view.type)) {
        return "must have a floating-point type";
    }
    return is_empty(view) || has_distinct_elements(*buffer)
               ? nullptr
               : "has strides that make its elements overlap";
}

bool overlap(const bss_view &a, const bss_view &b) {
    if (is_empty(a) || is_empty(b)) {
        return false;
    }
    const auto [a_begin, a_end] = extent(a);
    const auto [b_begin, b_end] = extent(b);
    return a_begin < b_end && b_begin < a_end;
}

const bss_view &checked_view(const bss_view *view, const char *name) {
    if (const char *problem = view_problem(view)) {
        throw Error(BSS_ERROR_ARGUMENT, name, " ", problem);
    }
    return *view;
}

const bss_buffer &checked_buffer(const bss_buffer *buffer, const char *name) {
    if (const char *problem = buffer_problem(buffer)) {
        throw Error(BSS_ERROR_ARGUMENT, name, " ", problem);
    }
    return *buffer;
}

void require_shape(const bss_view &view, const char *name, Index rows, Index cols,
                   bool is_complex) {
    if (view.rows != rows || view.cols != cols) {
        throw Error(BSS_ERROR_ARGUMENT, name, " must have ", rows, " rows and ", cols,
                    " columns, but has ", view.rows, " and ", view.cols);
    }
    if (is_complex_type(view.type) != is_complex) {
        throw Error(BSS_ERROR_ARGUMENT, name, " must be ", is_complex ? "complex" : "real");
    }
}

bss_view checked_vector(const bss_view *view, const char *name, Index length) {
    const bss_view &given = checked_view(view, name);
    if (given.rows == 1 && given.cols == length) {
        return given;
    }
    if (given.cols == 1 && given.rows == length) {
        return {given.data, given.type, 1, length, 0, given.row_stride};
    }
    throw Error(BSS_ERROR_ARGUMENT, name, " must be a vector of ", length, " values, but has ",
                given.rows, " rows and ", given.cols, " columns");
}

Vector read_magnitudes(const bss_view *view, const char *name, Index length) {
    const bss_view row = checked_vector(view, name, length);
    require_shape(row, name, 1, length, false);
    Vector values = read_entries(row, name, false);
    if (std::any_of(values.begin(), values.end(), [](double value) { return value < 0; })) {
        throw Error(BSS_ERROR_DATA, name, " has a negative value");
    }
    return values;
}

Vector read_entries(const bss_view &view, const char *name, bool as_complex) {
    Vector entries;
    entries.reserve(view.rows * view.cols * parts(as_complex));
    for (Index i = 0; i < view.rows; ++i) {
        for (Index j = 0; j < view.cols; ++j) {
            const Complex value = element(view, i, j);
            entries.push_back(value.real());
            if (as_complex) {
                entries.push_back(value.imag());
            }
        }
    }
    if (!all_finite(entries)) {
        throw Error(BSS_ERROR_DATA, name, " has a value that is NaN or infinite");
    }
    return entries;
}

void write_entries(const Vector &entries, Index rows, Index cols, bool is_complex,
                   const bss_buffer *out) {
    const bss_view view = as_view(checked_buffer(out, "out"));
    require_shape(view, "out", rows, cols, is_complex);
    const Index part_size = element_size(view.type) / parts(is_complex);
    const double *entry = entries.data();
    for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < cols; ++j) {
            auto *at = const_cast<std::byte *>(address(view, i, j));
            for (Index part = 0; part < parts(is_complex); ++part, ++entry, at += part_size) {
                part_size == sizeof(double) ? write(at, *entry)
                                            : write(at, static_cast<float>(*entry));
            }
        }
    }
}

void write_vector(const Vector &entries, bool is_complex, const bss_buffer *out) {
    const Index length = std::ssize(entries) / parts(is_complex);
    const bool is_row = checked_buffer(out, "out").rows == 1;
    write_entries(entries, is_row ? 1 : length, is_row ? length : 1, is_complex, out);
}

Position find_non_finite(const bss_view &view, Index first, Index count) {
    for (Index col = first; col < first + count; ++col) {
        for (Index row = 0; row < view.rows; ++row) {
            const Complex value = element(view, row, col);
            if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) {
                return {row, col};
            }
        }
    }
    return {};
}

} // namespace bss
