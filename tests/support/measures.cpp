#include <numeric>

#include "support/support.hpp"

namespace bss::test {
namespace {

// The row for each column, taking the entries with the greatest share of their row first.
template <class S> std::vector<Index> match_rows(const Matrix<S> &m) {
    std::vector<std::tuple<double, Index, Index>> shares;
    for (Index i = 0; i < m.rows(); ++i) {
        const Matrix<S> row(1, m.cols(), m.row(i));
        const double total = dot(row, row);
        assert_true(total > 0 && std::isfinite(total));
        for (Index j = 0; j < m.cols(); ++j) {
            shares.emplace_back(-power(m(i, j)) / total, i, j);
        }
    }
    std::sort(shares.begin(), shares.end());
    std::vector<Index> rows(m.cols(), -1);
    for (const auto &[share, i, j] : shares) {
        if (rows[j] < 0 && std::find(rows.begin(), rows.end(), i) == rows.end()) {
            rows[j] = i;
        }
    }
    return rows;
}

template <class S> Vector interference_by_output(const Matrix<S> &global) {
    const Matrix<> powers = interference_matrix(global);
    Vector totals(powers.rows());
    for (Index i = 0; i < powers.rows(); ++i) {
        totals[i] = std::accumulate(powers.row(i), powers.row(i + 1), 0.0);
    }
    return totals;
}

} // namespace

Matrix<> inverse_sqrt(const Matrix<> &m) {
    const Spectrum<double> spectrum = eigen_hermitian(m);
    return adjoint(spectrum.axes) * whitening_of(spectrum);
}

template <class S> Matrix<> interference_matrix(const Matrix<S> &global) {
    assert_int_equal(global.rows(), global.cols());
    const std::vector<Index> rows = match_rows(global);
    return Matrix<>::from(global.cols(), global.cols(), [&](Index i, Index j) {
        return i == j ? 0 : power(global(rows[i], j)) / power(global(rows[i], i));
    });
}

template <class S> double isr(const Matrix<S> &global) {
    const Vector totals = interference_by_output(global);
    return decibels(std::accumulate(totals.begin(), totals.end(), 0.0) /
                    static_cast<double>(totals.size()));
}

template <class S> double worst_isr(const Matrix<S> &global) {
    return decibels(std::ranges::max(interference_by_output(global)));
}

template <class S> double row_distance(const Matrix<S> &a, const Matrix<S> &b) {
    assert_true(a.rows() == b.rows() && a.cols() == b.cols());
    const Matrix<S> products = times_adjoint(a, b);
    const std::vector<Index> rows = match_rows(products * inverse(times_adjoint(b, b)));
    double largest = 0;
    for (Index k = 0; k < b.rows(); ++k) {
        const S phase = products(rows[k], k) / std::abs(products(rows[k], k));
        const auto gap = Matrix<S>::from(
            1, b.cols(), [&](Index, Index j) { return a(rows[k], j) - phase * b(k, j); });
        assert_true(all_finite(gap.reals()));
        largest = std::max(largest, max_abs(gap) / max_abs(Matrix<S>(1, b.cols(), b.row(k))));
    }
    return largest;
}

#define BSS_INSTANTIATE(S)                                                                         \
    template Matrix<> interference_matrix(const Matrix<S> &);                                      \
    template double isr(const Matrix<S> &);                                                        \
    template double worst_isr(const Matrix<S> &);                                                  \
    template double row_distance(const Matrix<S> &, const Matrix<S> &);
BSS_INSTANTIATE(double)
BSS_INSTANTIATE(Complex)

} // namespace bss::test
