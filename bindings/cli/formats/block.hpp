// A stretch of samples in memory, one row per sample.
#pragma once

#include "failure.hpp"

#include <algorithm>
#include <bss/bss.h>
#include <span>
#include <variant>

namespace bss::cli {

struct Block {
    Index rows = 0, channels = 0;
    bool complex = false;
    // Single precision stays single, so that the library knows how the samples were rounded.
    std::variant<std::vector<double>, std::vector<float>> values;

    // Real numbers in a row.
    Index width() const { return complex ? 2 * channels : channels; }

    // Sets the shape, and returns the storage for the caller to fill.
    template <class Real> Real *reshape(Index new_rows, Index new_channels, bool is_complex) {
        rows = new_rows;
        channels = new_channels;
        complex = is_complex;
        if (!std::holds_alternative<std::vector<Real>>(values)) {
            values = std::vector<Real>();
        }
        auto &storage = std::get<std::vector<Real>>(values);
        storage.resize(rows * width());
        return storage.data();
    }

    void reshape(Index new_rows, Index new_channels, bool is_complex, bool is_single) {
        if (is_single) {
            reshape<float>(new_rows, new_channels, is_complex);
        } else {
            reshape<double>(new_rows, new_channels, is_complex);
        }
    }

    // Calls `work` with a pointer to the floats or the doubles.
    template <class Work> auto visit(const Work &work) {
        return std::visit([&](auto &storage) { return work(storage.data()); }, values);
    }
    template <class Work> auto visit(const Work &work) const {
        return std::visit([&](auto &storage) { return work(storage.data()); }, values);
    }

    bool single() const { return std::holds_alternative<std::vector<float>>(values); }
    Index type() const {
        return complex ? (single() ? BSS_C64 : BSS_C128) : (single() ? BSS_F32 : BSS_F64);
    }
    bss_view view(Index first, Index count) const {
        return visit([&](auto *data) {
            return bss_interleaved(data + first * width(), type(), channels, count);
        });
    }
    bss_buffer buffer(Index first, Index count) {
        return visit([&](auto *data) {
            return bss_interleaved_buffer(data + first * width(), type(), channels, count);
        });
    }
    bss_view view() const { return view(0, rows); }
    bss_buffer buffer() { return buffer(0, rows); }

    // Overwrites channel `to` with channel `from` of a block that has as many rows.
    void copy_channel(Index to, const Block &other, Index from) {
        const Index parts = complex ? 2 : 1, stride = width(), other_stride = other.width();
        visit([&](auto *target) {
            other.visit([&](auto *source) {
                for (Index row = 0; row < rows; ++row) {
                    std::copy_n(source + row * other_stride + from * parts, parts,
                                target + row * stride + to * parts);
                }
            });
        });
    }
};

} // namespace bss::cli
