// Turns the fourth moments of signals z into those of G z, in about n^5 multiply-adds.
#pragma once

#include "common/gwfoe/moment_tensor.hpp"

namespace bss::streams {

class BasisChange {
  public:
    // Fails if its tables, with AIJO's two tensors and sums, are past the job's budget. Nothing
    // allocates afterwards.
    BasisChange(Job &job, Index signals);

    void apply(const Matrix<> &g, gwfoe::MomentTensor &tensor);

  private:
    void change_batch(const Matrix<> &g, Index first_row);

    Index signals_;
    Index pairs_;
    Index stride_; // the pairs, padded to whole batches

    // The moments as the paper's matrix (12), with a row and a column for each pair of signals:
    // where each is in the tensor, and their values once the rows have changed basis.
    std::vector<std::uint32_t> positions_;
    Vector half_changed_;

    // A batch of symmetric matrices M, with the batch as the last index; G M; and G M G', packed.
    Vector matrices_, products_, changed_;
};

} // namespace bss::streams
