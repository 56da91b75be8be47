// L-BFGS on V <- exp(D) V. With u_i the packed form of v_i^H v_i, and K the sum of m m^T over the
// packed matrices m, J is the sum of u_i^T K u_i: one product K U gives it, its gradient and a
// preconditioner.
#include "common/lbfgs.hpp"
#include "common/quadratic_forms.hpp"
#include "common/saddles.hpp"
#include "common/table.hpp"
#include "common/unitary.hpp"
#include "jade/solvers.hpp"

namespace bss {
namespace {

constexpr std::size_t memory = 12;
constexpr double largest_angle = 0.5;

// Multiplies n packed matrices by K. A small set is applied as it is, since K would be larger.
class SetProduct {
  public:
    SetProduct(Job &job, Index n) : job_(job) {
        const Rows<const double> set = job.matrices();
        const Index width = set.stride;
        constexpr Index typical_steps = 50;
        const bool forms_k = set.count * width < 2 * typical_steps * n * (2 * set.count - width);
        job.require_memory(
            static_cast<double>((set.count + (forms_k ? width : set.count)) * width) *
            sizeof(double));
        right_ = Table::transpose_of(job, set, width);
        if (forms_k) {
            Table k(job, width, width);
            k.set_product(job, right_, right_);
            right_ = std::move(k);
        } else {
            set_ = Table::copy_of(job, set, width);
            diagonals_ = Table(job, n, set.count);
        }
    }

    void apply(const Table &u, Table &result) {
        if (set_.length() > 0) {
            diagonals_.set_product(job_, u, set_);
        }
        result.set_product(job_, set_.length() > 0 ? diagonals_ : u, right_);
    }

  private:
    Job &job_;
    Table set_;
    Table diagonals_;
    Table right_; // K, or the transpose of the set
};

template <class S> struct Point {
    Matrix<S> v;
    double criterion = 0;
    Matrix<S> gradient; // of -J
    Matrix<> curvature;
};

template <class S> class Criterion {
  public:
    explicit Criterion(Job &job)
        : job_(job), n_(job.components()), product_(job, n_), u_(job, n_, packed_size<S>(n_)),
          ku_(job, n_, packed_size<S>(n_)), uku_(job, n_, n_) {}

    Point<S> at(Matrix<S> v) {
        write_outer_products(v, u_.rows());
        product_.apply(u_, ku_);
        uku_.set_product(job_, u_, ku_);

        Point<S> point;
        for (Index i = 0; i < n_; ++i) {
            point.criterion += uku_[i][i];
        }
        const Matrix<S> slopes = times_adjoint(times_own_matrices(v, ku_.rows()), v);
        point.gradient = 2 * (adjoint(slopes) - slopes);
        // The floor bounds the step for a pair that the set cannot tell apart.
        const double floor = 1e-13 * point.criterion / static_cast<double>(n_) + 1e-300;
        point.curvature = Matrix<>::from(n_, n_, [&](Index p, Index q) {
            return std::max({2 * (uku_[p][p] + uku_[q][q] - uku_[p][q] - uku_[q][p]),
                             std::sqrt(power(point.gradient(p, q))) / largest_angle, floor});
        });
        point.v = std::move(v);
        return point;
    }

  private:
    Job &job_;
    Index n_;
    SetProduct product_;
    Table u_;
    Table ku_;
    Table uku_;
};

// The eigenvectors of one combination of the set: for cumulants, those of FOBI. They are nudged,
// since symmetric data can put them exactly on a saddle, where the gradient vanishes.
template <class S> Matrix<S> starting_rotation(const Job &job) {
    const Index n = job.components();
    const Rows<const double> set = job.matrices();
    Vector combination(set.stride);
    const auto include = [&](Index k) {
        std::transform(set[k], set[k] + set.stride, combination.begin(), combination.begin(),
                       std::plus());
    };
    const bool of_cumulants = job.state().matrix_kinds == BSS_SET_CUMULANTS;
    for (Index k = 0; k < (of_cumulants ? n : set.count); ++k) {
        include(of_cumulants ? packed_index<S>(k, k) : k);
    }
    const Matrix<S> irregular = nudge<S>(n);
    return rotation_by(irregular - adjoint(irregular)) *
           eigen_hermitian(unpack<S>(n, combination.data())).axes;
}

} // namespace

template <class S> Rotation<S> lbfgs_ascent(Job &job, const Limits &limits) {
    const Index n = job.components();
    Criterion<S> criterion(job);
    Point<S> point = criterion.at(starting_rotation<S>(job));
    Lbfgs<S> history(memory);
    const auto precondition = [&](const Matrix<S> &m) {
        return Matrix<S>::from(
            n, n, [&](Index p, Index q) { return p == q ? 0 : m(p, q) / point.curvature(p, q); });
    };

    Rotation<S> result;
    while (!result.converged && result.iterations < limits.iterations) {
        job.progress(static_cast<double>(result.iterations++) /
                     static_cast<double>(limits.iterations));
        Matrix<S> step = history.scaled_direction(point.gradient, precondition);
        // Steep pairs, as beside a huge spike, can swamp what is remembered of the gentle ones.
        if (max_abs(step) > 10 * largest_angle) {
            history.clear();
            step = -1.0 * precondition(point.gradient);
        }
        result.converged =
            std::max(max_abs(step), max_abs(precondition(point.gradient))) < limits.tolerance ||
            max_abs(point.gradient) < 2e-15 * point.criterion;
        step *= std::min(1.0, largest_angle / max_abs(step));

        // Near the top, J changes by less than its rounding error, and the gradient must be
        // trusted.
        const double enough = point.criterion * (1 - 1e-14);
        Point<S> next = criterion.at(rotation_by(step) * point.v);
        for (int retreats = 0; !(next.criterion >= enough) && retreats < 8; ++retreats) {
            step *= 0.3;
            next = criterion.at(rotation_by(step) * point.v);
        }
        if (next.criterion >= enough) {
            history.remember(std::move(step), next.gradient - point.gradient);
            point = std::move(next);
        } else {
            result.converged |= history.empty();
            history.clear();
        }
    }
    result.matrix = std::move(point.v);
    result.criterion = point.criterion;
    return result;
}

template Rotation<double> lbfgs_ascent(Job &, const Limits &);
template Rotation<Complex> lbfgs_ascent(Job &, const Limits &);

} // namespace bss
