// The convention that every model follows.
#include "src/model.hpp"

#include "numerics/linalg.hpp"
#include "src/array.hpp"
#include "src/parts.hpp"

#include <numeric>

namespace bss {
namespace {

// The factor of modulus 1 that the mixing column of a component is divided by.
Complex phase_of(const bss_model &model, Index component) {
    const auto entry = [&](Index i) {
        return Complex(model.mixing(i, component),
                       model.is_complex ? model.mixing(model.channels() + i, component) : 0);
    };
    double largest = 0;
    for (Index i = 0; i < model.channels(); ++i) {
        largest = std::max(largest, power(entry(i)));
    }
    // An array's entries all have about the same modulus, so its largest would be a matter of
    // chance.
    const double enough = model.is_complex ? largest / 4 : largest;
    Index chosen = 0;
    while (power(entry(chosen)) < enough) {
        ++chosen;
    }
    return largest > 0 ? entry(chosen) / std::abs(entry(chosen)) : 1;
}

} // namespace

bss_model model_of(bool is_complex, Vector mean, Matrix<> unmixing, const Matrix<> &covariance) {
    bss_model model;
    model.is_complex = is_complex;
    model.mean = std::move(mean);
    model.unmixing = std::move(unmixing);
    // The regression of the channels on the outputs. A pseudo-inverse would depend on the units.
    const Matrix<> cross = model.unmixing * covariance;
    const Matrix<> outputs = times_adjoint(model.unmixing, cross);
    model.mixing = adjoint(solve(adjoint(outputs), cross));

    model.report.correlation =
        Matrix<>::from(outputs.rows(), outputs.rows(), [&](Index i, Index j) {
            return outputs(i, j) / std::sqrt(outputs(i, i) * outputs(j, j));
        });

    double total = 0;
    for (Index i = 0; i < model.channels(); ++i) {
        total += covariance(i, i);
    }
    Vector &explained = model.report.explained_variance;
    explained.resize(model.components());
    for (Index i = 0; i < model.mixing.rows(); ++i) {
        for (Index j = 0; j < model.components(); ++j) {
            explained[j] += square(model.mixing(i, j)) * outputs(j, j) / total;
        }
    }
    if (!all_finite(model.mixing.reals()) || !all_finite(explained)) {
        throw Error(BSS_ERROR_NUMERICAL, "the outputs are not linearly independent");
    }
    return model;
}

void arrange(bss_model &model) {
    const Index n = model.components();
    Report &report = model.report;
    std::vector<Index> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
        return std::pair(-report.explained_variance[a], a) <
               std::pair(-report.explained_variance[b], b);
    });

    std::vector<Complex> phases(n);
    std::transform(order.begin(), order.end(), phases.begin(),
                   [&](Index from) { return phase_of(model, from); });
    const auto arrange_rows = [&](const Matrix<> &m) {
        return Matrix<>::from(m.rows(), m.cols(), [&](Index row, Index col) {
            const Index to = row < n ? row : row - n;
            const Complex turned =
                phases[to] *
                Complex(m(order[to], col), model.is_complex ? m(n + order[to], col) : 0);
            return row < n ? turned.real() : turned.imag();
        });
    };
    model.unmixing = exact_parts(arrange_rows(model.unmixing), model.is_complex);
    model.mixing = exact_parts(adjoint(arrange_rows(adjoint(model.mixing))), model.is_complex);
    report.correlation = arrange_rows(adjoint(arrange_rows(report.correlation)));
    for (Vector *values : {&report.kurtosis, &report.explained_variance, &report.interference}) {
        const Vector before = *values;
        for (std::size_t to = 0; to < before.size(); ++to) {
            (*values)[to] = before[order[to]];
        }
    }
}

bss_model *&cleared(bss_model **model) { return required(model, "model") = nullptr; }

} // namespace bss
