// A large real matrix, padded with zeros so that the SIMD kernels can run along its rows.
#pragma once

#include "common/job.hpp"
#include "numerics/aligned.hpp"

namespace bss {

class Table {
  public:
    Table() = default;
    Table(Job &job, Index rows, Index cols);

    static Table copy_of(Job &job, Rows<const double> rows, Index cols);
    static Table transpose_of(Job &job, Rows<const double> rows, Index cols);

    Rows<double> rows() const { return rows_; }
    double *operator[](Index row) const { return rows_[row]; }
    Index length() const { return length_; } // of a row, with its padding

    // Makes this a * b^T, on the job's threads. If a is b, only half is worked out.
    void set_product(Job &job, const Table &a, const Table &b);

  private:
    AlignedBytes storage_;
    Rows<double> rows_{};
    Index length_ = 0;
};

} // namespace bss
