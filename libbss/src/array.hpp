// The caller's arrays: checking them, and moving small ones in and out.
#pragma once

#include "numerics/matrix.hpp"

#include <cstddef>

namespace bss {

// Keeps the covariance, and LAPACK's 32-bit workspace sizes, within bounds.
inline constexpr Index max_channels = 4096;

inline bool is_complex_type(Index type) { return type == BSS_C128 || type == BSS_C64; }
inline bool is_single_type(Index type) { return type == BSS_F32 || type == BSS_C64; }
inline bool is_integer_type(Index type) {
    return type == BSS_I16 || type == BSS_I32 || type == BSS_U8;
}
inline Index parts(bool is_complex) { return is_complex ? 2 : 1; }

// 0 for an unknown type.
Index element_size(Index type);

inline bss_view as_view(const bss_buffer &buffer) {
    return {buffer.data, buffer.type,       buffer.rows,
            buffer.cols, buffer.row_stride, buffer.col_stride};
}

inline const std::byte *address(const bss_view &view, Index row, Index col) {
    return static_cast<const std::byte *>(view.data) +
           (row * view.row_stride + col * view.col_stride) * element_size(view.type);
}

// Any element, of any alignment.
Complex element(const bss_view &view, Index row, Index col);

// What is wrong with an array, to follow its name in a message, or null. These do not allocate.
const char *view_problem(const bss_view *view);
const char *buffer_problem(const bss_buffer *buffer);
bool overlap(const bss_view &a, const bss_view &b);

// These throw BSS_ERROR_ARGUMENT, with `name` in the message.
template <class T> T &required(T *pointer, const char *name) {
    if (pointer == nullptr) {
        throw Error(BSS_ERROR_ARGUMENT, name, " is NULL");
    }
    return *pointer;
}
const bss_view &checked_view(const bss_view *view, const char *name);
const bss_buffer &checked_buffer(const bss_buffer *buffer, const char *name);
void require_shape(const bss_view &view, const char *name, Index rows, Index cols, bool is_complex);

// A row or a column of `length` elements, as a row.
bss_view checked_vector(const bss_view *view, const char *name, Index length);

// A real vector of finite values that are not negative.
Vector read_magnitudes(const bss_view *view, const char *name, Index length);

// Row-major doubles, or pairs of doubles. They must be finite.
Vector read_entries(const bss_view &view, const char *name, bool as_complex);
void write_entries(const Vector &entries, Index rows, Index cols, bool is_complex,
                   const bss_buffer *out);
void write_vector(const Vector &entries, bool is_complex, const bss_buffer *out);

// Where a NaN or an infinity is; the column is -1 if there is none.
struct Position {
    Index row = 0;
    Index col = -1;
};
Position find_non_finite(const bss_view &view, Index first, Index count);

} // namespace bss
