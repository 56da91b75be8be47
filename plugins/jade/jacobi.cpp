// Jacobi sweeps. The set is transposed, so that a row holds one packed entry of every matrix, and a
// Givens rotation mixes a few rows at a time.
#include "common/table.hpp"
#include "jade/row_kernels.hpp"
#include "jade/solvers.hpp"
#include "numerics/linalg.hpp"
#include "numerics/packing.hpp"

namespace bss {
namespace {

// Takes rows (p, q) to (c p + s q, c q - conj(s) p).
template <class S> struct Givens {
    double c = 1;
    S s = 0;
};

// The unit vector that a symmetric 2 by 2 or 3 by 3 matrix stretches most, with its first entry not
// negative.
template <class S> std::array<double, 3> leading_axis(const Square &g) {
    if constexpr (is_complex<S>) {
        const Matrix<> axes =
            eigen_hermitian(Matrix<>::from(3, 3, [&](Index i, Index j) { return g[i][j]; })).axes;
        const double sign = axes(0, 0) < 0 ? -1 : 1;
        return {sign * axes(0, 0), sign * axes(0, 1), sign * axes(0, 2)};
    } else {
        const double angle = std::atan2(2 * g[0][1], g[0][0] - g[1][1]) / 2;
        return {std::cos(angle), std::sin(angle), 0};
    }
}

template <class S> class Set {
  public:
    explicit Set(Job &job)
        : n_(job.components()),
          entries_(Table::transpose_of(job, job.matrices(), packed_size<S>(n_))) {
        double total = 0;
        add_energy(0, packed_size<S>(n_), total);
        negligible_ = 1e-26 * total;
    }

    // The rotation that leaves the least at (p, q): it lines the pair's diagonal differences up
    // with the leading axis of the vectors (M_pp - M_qq, 2 Re M_pq, 2 Im M_pq).
    Givens<S> best_rotation(Index p, Index q) const {
        Square g = difference_products(corner(p, q), entries_.length());
        for (Index i = 0; i < 3; ++i) {
            for (Index j = 0; j < 3; ++j) {
                g[i][j] *= (i > 0 ? std::numbers::sqrt2 : 1) * (j > 0 ? std::numbers::sqrt2 : 1);
            }
        }
        const auto [x, y, z] = leading_axis<S>(g);
        // Where no angle is better than another, rounding must not choose one.
        const double torque =
            std::abs(g[0][1]) + std::abs(g[0][2]) + (1 - x) * (g[1][1] + g[2][2] - g[0][0]);
        if (!(std::abs(torque) > negligible_ + 1e-14 * g[0][0])) {
            return {};
        }
        const double c = std::sqrt((1 + x) / 2);
        if constexpr (is_complex<S>) {
            return {c, Complex(y, z) / (2 * c)};
        } else {
            return {c, y / (2 * c)};
        }
    }

    void rotate(Index p, Index q, const Givens<S> &givens) {
        const double c = givens.c;
        const double a = std::real(givens.s);
        const double b = std::imag(givens.s);
        for (Index r = 0; r < n_; ++r) {
            if (r == p || r == q) {
                continue;
            }
            double *with_p = row(std::min(p, r), std::max(p, r));
            double *with_q = row(std::min(q, r), std::max(q, r));
            if constexpr (is_complex<S>) {
                // An entry below the diagonal is stored as its conjugate.
                const double u = p < r ? 1 : -1;
                const double v = q < r ? 1 : -1;
                const Index next = entries_.rows().stride;
                mix_rows({4, {with_p, with_p + next, with_q, with_q + next}},
                         {{{c, 0, a, -b * v},
                           {0, c, b * u, a * u * v},
                           {-a, -b * u, c, 0},
                           {b * v, -a * u * v, 0, c}}},
                         entries_.length());
            } else {
                mix_rows({2, {with_p, with_q}}, {{{c, a}, {-a, c}}}, entries_.length());
            }
        }
        const double cc = c * c;
        const double ss = a * a + b * b;
        const double ca = std::numbers::sqrt2 * c * a;
        const double cb = std::numbers::sqrt2 * c * b;
        const Square mix = is_complex<S>
                               ? Square{{{cc, ca, cb, ss},
                                         {-ca, cc - a * a + b * b, -2 * a * b, ca},
                                         {-cb, -2 * a * b, cc + a * a - b * b, cb},
                                         {ss, -ca, -cb, cc}}}
                               : Square{{{cc, ca, ss}, {-ca, cc - ss, ca}, {ss, -ca, cc}}};
        mix_rows(corner(p, q), mix, entries_.length());
    }

    double criterion() const {
        double total = 0;
        for (Index i = 0; i < n_; ++i) {
            add_energy(packed_index<S>(i, i), 1, total);
        }
        return total;
    }

  private:
    double *row(Index i, Index j) const { return entries_[packed_index<S>(i, j)]; }

    // The rows of M_pp, M_pq and M_qq.
    FewRows corner(Index p, Index q) const {
        if constexpr (is_complex<S>) {
            return {4, {row(p, p), row(p, q), row(p, q) + entries_.rows().stride, row(q, q)}};
        } else {
            return {3, {row(p, p), row(p, q), row(q, q)}};
        }
    }

    void add_energy(Index first, Index count, double &total) const {
        for (Index k = first; k < first + count; ++k) {
            const Rows<const double> one = entries_.rows().slice(k, 1);
            add_products(one, one, entries_.length(), {&total, 1, 1});
        }
    }

    Index n_;
    Table entries_;
    double negligible_;
};

} // namespace

template <class S> Rotation<S> jacobi_sweeps(Job &job, const Limits &limits) {
    const Index n = job.components();
    Set<S> set(job);
    Rotation<S> result{Matrix<S>::identity(n)};
    Matrix<S> &v = result.matrix;
    for (; !result.converged && result.iterations < limits.iterations; ++result.iterations) {
        result.converged = true;
        for (Index p = 0; p < n; ++p) {
            job.progress(static_cast<double>(p) / static_cast<double>(n));
            for (Index q = p + 1; q < n; ++q) {
                const Givens<S> givens = set.best_rotation(p, q);
                if (std::abs(givens.s) < limits.tolerance) {
                    continue;
                }
                result.converged = false;
                set.rotate(p, q, givens);
                for (Index j = 0; j < n; ++j) {
                    const S old = v(p, j);
                    v(p, j) = givens.c * old + givens.s * v(q, j);
                    v(q, j) = givens.c * v(q, j) - conjugate(givens.s) * old;
                }
            }
        }
    }
    result.criterion = set.criterion();
    return result;
}

template Rotation<double> jacobi_sweeps(Job &, const Limits &);
template Rotation<Complex> jacobi_sweeps(Job &, const Limits &);

} // namespace bss
