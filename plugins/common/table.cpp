#include "common/table.hpp"

namespace bss {
namespace {

// An even number of like blocks keeps two threads busy to the end. They are multiples of the
// kernel's blocks both ways, and small enough that two blocks of rows share the cache.
Index block_size(Index cols) {
    return round_up(ceil_div(cols, round_up(ceil_div(cols, 72), 2)), 12);
}

// Calls visit(first_row, rows, first_col, cols) for each block of a matrix, on the job's threads if
// the `cost` of each entry makes that worthwhile.
template <class Visit>
void for_each_block(Job &job, Index rows, Index cols, Index cost, Visit visit) {
    const Index block = block_size(std::max(rows, cols));
    const Index across = ceil_div(cols, block);
    const Index blocks = ceil_div(rows, block) * across;
    const Index batch = ceil_div(100'000, cost * std::min(rows, block) * block);
    job.parallel(ceil_div(blocks, batch), [&](Index task) {
        for (Index k = task * batch; k < std::min(blocks, (task + 1) * batch); ++k) {
            const Index i = k / across * block;
            const Index j = k % across * block;
            visit(i, std::min(block, rows - i), j, std::min(block, cols - j));
        }
    });
}

void transpose_block(Rows<const double> from, Index cols, Rows<double> to) {
    for (Index j = 0; j < cols; ++j) {
        for (Index i = 0; i < from.count; ++i) {
            to[j][i] = from[i][j];
        }
    }
}

} // namespace

Table::Table(Job &job, Index rows, Index cols) : length_(round_up(cols, length_multiple)) {
    const Index stride =
        length_ + cache_line / sizeof(double); // keeps rows in different cache sets
    job.require_memory(static_cast<double>(rows) * static_cast<double>(stride) * sizeof(double));
    storage_.reserve(rows * stride * sizeof(double));
    rows_ = {storage_.as<double>(), rows, stride};
    for (Index i = 0; i < rows; ++i) {
        std::fill(rows_[i] + cols, rows_[i] + length_, 0.0);
    }
}

Table Table::copy_of(Job &job, Rows<const double> rows, Index cols) {
    Table table(job, rows.count, cols);
    for (Index i = 0; i < rows.count; ++i) {
        std::copy_n(rows[i], cols, table[i]);
    }
    return table;
}

Table Table::transpose_of(Job &job, Rows<const double> rows, Index cols) {
    Table table(job, cols, rows.count);
    for_each_block(job, rows.count, cols, 16, [&](Index i, Index height, Index j, Index width) {
        transpose_block(rows.slice(i, height).shifted(j), width,
                        table.rows_.slice(j, width).shifted(i));
    });
    return table;
}

void Table::set_product(Job &job, const Table &a, const Table &b) {
    const bool symmetric = &a == &b;
    for_each_block(job, a.rows_.count, b.rows_.count, a.length_,
                   [&](Index i, Index height, Index j, Index width) {
                       if (symmetric && j > i) {
                           return;
                       }
                       const Rows<double> target = rows_.slice(i, height).shifted(j);
                       for (Index r = 0; r < height; ++r) {
                           std::fill_n(target[r], width, 0.0);
                       }
                       add_products(a.rows_.slice(i, height), b.rows_.slice(j, width), a.length_,
                                    target);
                       if (symmetric && j < i) {
                           transpose_block(target, width, rows_.slice(j, width).shifted(i));
                       }
                   });
}

} // namespace bss
