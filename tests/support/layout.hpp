// Copies of a signal in other element types and layouts.
#pragma once

#include <cstring>

#include "support/support.hpp"

namespace bss::test {

enum class Layout { planar, interleaved, padded, reversed, unaligned, scattered };
inline constexpr std::array all_layouts{Layout::planar,   Layout::interleaved, Layout::padded,
                                        Layout::reversed, Layout::unaligned,   Layout::scattered};

template <class T> class Array {
  public:
    template <class S>
    Array(const Matrix<S> &m, Layout layout)
        : bytes_((4 * m.size() + 3 * m.cols() + 1) * sizeof(T)) {
        const Index n = m.rows();
        const Index length = m.cols();
        const auto place = [&](Index byte, Index row_stride, Index col_stride) {
            buffer_ = {&bytes_[byte], type, n, length, row_stride, col_stride};
        };
        switch (layout) {
        case Layout::planar:
            place(0, length, 1);
            break;
        case Layout::interleaved:
            place(0, 1, n);
            break;
        case Layout::padded:
            place(0, 1, n + 3);
            break;
        case Layout::reversed:
            place((m.size() - 1) * sizeof(T), -length, -1);
            break;
        case Layout::unaligned:
            place(1, 1, n);
            break;
        case Layout::scattered:
            place(0, 2, 3 * n);
            break;
        }
        for (Index i = 0; i < n; ++i) {
            for (Index t = 0; t < length; ++t) {
                const T value = static_cast<T>(m(i, t));
                std::memcpy(at(i, t), &value, sizeof value);
            }
        }
    }
    Array(const Array &) = delete;

    const bss_buffer &buffer() const { return buffer_; }
    bss_view view() const {
        return {buffer_.data,      type, buffer_.rows, buffer_.cols, buffer_.row_stride,
                buffer_.col_stride};
    }

    template <class S = double> Matrix<S> values() const {
        return Matrix<S>::from(buffer_.rows, buffer_.cols, [&](Index i, Index t) {
            T value;
            std::memcpy(&value, at(i, t), sizeof value);
            return S(value);
        });
    }

  private:
    static constexpr Index type = std::is_same_v<T, double>                ? BSS_F64
                                  : std::is_same_v<T, float>               ? BSS_F32
                                  : std::is_same_v<T, Complex>             ? BSS_C128
                                  : std::is_same_v<T, std::complex<float>> ? BSS_C64
                                  : std::is_same_v<T, std::int32_t>        ? BSS_I32
                                  : std::is_same_v<T, std::int16_t>        ? BSS_I16
                                                                           : BSS_U8;

    char *at(Index i, Index t) const {
        return static_cast<char *>(buffer_.data) +
               (i * buffer_.row_stride + t * buffer_.col_stride) * Index{sizeof(T)};
    }

    std::vector<char> bytes_;
    bss_buffer buffer_{};
};

} // namespace bss::test
