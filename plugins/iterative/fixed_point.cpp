#include "iterative/fixed_point.hpp"

#include "common/unitary.hpp"
#include "numerics/row_length.hpp"

#include <numeric>

namespace bss {
namespace {

template <class S> Matrix<S> pick_rows(const Matrix<S> &m, const RowList &rows) {
    return Matrix<S>::from(std::ssize(rows), m.cols(),
                           [&](Index i, Index j) { return m(rows[i], j); });
}

template <class S> void put_rows(const Matrix<S> &picked, const RowList &rows, Matrix<S> &m) {
    for (Index k = 0; k < picked.rows(); ++k) {
        std::copy_n(picked.row(k), m.cols(), m.row(rows[k]));
    }
}

} // namespace

template <class S>
FixedPoint<S>::FixedPoint(Matrix<S> start)
    : b(std::move(start)), strengths(b.rows()), changes(b.rows(), 1), interference(b.rows(), 1) {}

template <class S>
Matrix<S> FixedPoint<S>::step(const ContrastProbe<S> &probe, const RowList &rows, Lost lost) {
    const Matrix<S> picked = pick_rows(b, rows);
    const Index count = picked.rows();
    Response<S> response = probe.respond(picked);
    Vector signs(count); // so that a row at rest stays as it is
    for (Index k = 0; k < count; ++k) {
        const Strength &own = strengths[rows[k]] = response.strengths[k];
        const double noise = std::sqrt(own.gamma * static_cast<double>(count) / probe.samples());
        signs[k] = std::copysign(1, lost == Lost::seeks_flat ? probe.flat_sign() : own.tau);
        if (lost == Lost::hesitates && std::abs(own.tau) < noise) {
            response.update(k, k) = signs[k] * noise;
        } else if (lost == Lost::seeks_flat) {
            const double flatness = std::max(signs[k] * own.tau, 0.0);
            response.update(k, k) = signs[k] * (0.7 * flatness + 0.4 * noise);
        }
    }
    Matrix<S> rotation = nearest_unitary(scale_rows(signs, response.update));
    put_rows(rotation * picked, rows, b);
    const Vector predicted = predict_interference(strengths, probe.samples());
    for (Index k = 0; k < count; ++k) {
        changes[rows[k]] = 1 - std::abs(rotation(k, k));
        interference[rows[k]] = predicted[rows[k]];
    }
    ++iterations;
    return rotation;
}

template <class S> bool FixedPoint<S>::break_cycle(const Matrix<S> &step, const RowList &rows) {
    const Index count = step.rows();
    const auto identity = Matrix<S>::identity(count);
    const Matrix<S> projection =
        0.5 * identity - 0.25 * (step + adjoint(step)); // v^H v, for a reflection in v
    Index nearest = 0;
    double trace = 0;
    for (Index k = 0; k < count; ++k) {
        trace += std::real(projection(k, k));
        nearest =
            std::real(projection(k, k)) > std::real(projection(nearest, nearest)) ? k : nearest;
    }
    if (trace > 1.2 || dot(projection, projection) < 0.99) {
        return false;
    }
    // The reflection in v + e takes that row to -v.
    Matrix<S> mirror = with_unit_rows(pick_rows(projection, {nearest}) * projection);
    mirror(0, nearest) += 1;
    mirror = with_unit_rows(std::move(mirror));
    const Matrix<S> picked = pick_rows(b, rows);
    put_rows(picked - 2.0 * (adjoint(mirror) * (mirror * picked)), rows, b);
    return true;
}

template <class S>
RowList FixedPoint<S>::escape_saddles(const ContrastProbe<S> &probe, const RowList &rows) {
    Matrix<S> picked = pick_rows(b, rows);
    std::vector<Strength> own;
    own.reserve(rows.size());
    for (const Index row : rows) {
        own.push_back(strengths[row]);
    }
    RowList turned;
    for (const auto &[i, j] : probe.escape_saddles(picked, own)) {
        turned.insert(turned.end(), {rows[i], rows[j]});
    }
    put_rows(picked, rows, b);
    return turned;
}

template <class S> void FixedPoint<S>::shuffle(const RowList &rows) {
    const Index count = std::ssize(rows);
    const auto size = static_cast<double>(count);
    const auto cosines = Matrix<S>::from(count, count, [size](Index i, Index j) {
        const auto odd = static_cast<double>((2 * i + 1) * (2 * j + 1));
        return std::sqrt(2 / size) * std::cos(std::numbers::pi * odd / (4 * size)); // the DCT-IV
    });
    put_rows(cosines * pick_rows(b, rows), rows, b);
}

template <class S> Matrix<S> FixedPoint<S>::picked(const RowList &rows) const {
    return pick_rows(b, rows);
}

template <class S> RowList FixedPoint<S>::all_rows() const {
    RowList rows(b.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

template <class S> double FixedPoint<S>::criterion() const {
    double sum = 0;
    for (const Strength &output : strengths) {
        sum += std::abs(output.tau);
    }
    return sum;
}

template class FixedPoint<double>;
template class FixedPoint<Complex>;

} // namespace bss
