// The host's services as C++: typed matrices, lambdas for kernels, and exceptions for errors.
#pragma once

#include "numerics/matrix.hpp"
#include "numerics/products.hpp"

#include <bss/plugin.h>

#include <limits>
#include <string_view>

namespace bss {

// See bss_tile.
template <class Real> struct Tile {
    Rows<Real> y;
    Rows<Real> scratch;
    const Real *weights;
    Index length;
    Index first;
    bool unweighted = false;
};

// See bss_pass.
struct Pass {
    Index sums = 0;
    Index flags = 0;
    Index scratch_rows = 0;
    Index history = 0;
    Index subsample = 1;
    double cost = 0;
};

// A pass's totals, and the weight of the samples that it saw.
struct Sums {
    Vector totals;
    double weight = 0;

    double mean(Index at) const { return totals[at] / weight; }
    Matrix<> means(Index at, Index rows, Index cols) const {
        return (1 / weight) * Matrix<>(rows, cols, totals.data() + at);
    }
    // Of a square of which the lower triangle was summed.
    Matrix<> symmetric_means(Index at, Index n) const {
        return Matrix<>::from(
            n, n, [&](Index i, Index j) { return mean(at + std::max(i, j) * n + std::min(i, j)); });
    }
};

class Job {
  public:
    Job(const bss_host &host, bss_job *job) : host_(host), job_(job) {}

    const bss_state &state() const { return *host_.state(job_); }
    Index components() const { return state().components; }
    template <class S = double> Matrix<S> covariance() const {
        return {components(), components(), reinterpret_cast<const S *>(state().covariance)};
    }
    template <class S = double> Matrix<S> unmixing() const {
        return {components(), state().channels, reinterpret_cast<const S *>(state().unmixing)};
    }

    // An option's word, or "" if it was given as a number.
    std::string_view word(const char *option) const;
    std::span<const double> numbers(const char *option) const;
    double real(const char *option) const { return numbers(option).front(); }
    Index integer(const char *option) const { return static_cast<Index>(real(option)); }

    // Runs kernel(const Tile<Real> &, double *sums), which may not throw, over the outputs y.
    template <class Real = double, class Kernel> Sums pass(const Pass &pass, Kernel kernel) {
        return run_pass<Real>(pass, nullptr, 0, kernel);
    }

    // The same over matrix * y, which leaves the state as it is.
    template <class Real = double, class S, class Kernel>
    Sums pass(const Pass &pass, const Matrix<S> &matrix, Kernel kernel) {
        return run_pass<Real>(pass, matrix.reals().data(), matrix.rows(), kernel);
    }

    template <class S> void apply(const Matrix<S> &matrix) {
        check(host_.apply(job_, matrix.reals().data(), matrix.rows()));
    }

    // The set, a packed matrix to a row.
    Rows<const double> matrices() const;
    Rows<double> add_matrices(Index kind, Index count, const double *values = nullptr);

    void filter(const Vector &taps) { check(host_.filter(job_, taps.data(), std::ssize(taps))); }
    void preserve(Index facts) { host_.preserve(job_, facts); }
    void expand(const std::string &descriptor) { check(host_.expand(job_, descriptor.c_str())); }

    // Runs task(0) to task(count - 1), which may not throw, on the host's threads.
    template <class Task> void parallel(Index count, Task task) {
        const auto call = [](void *user, Index index) { (*static_cast<Task *>(user))(index); };
        check(host_.parallel(job_, count, call, &task));
    }

    void require_memory(double bytes) { check(host_.require_memory(job_, bytes)); }
    void progress(double fraction) { check(host_.progress(job_, fraction)); }

    // The first rank's decision.
    bool agree(bool decision);

    void report(Index iterations, bool converged,
                double criterion = std::numeric_limits<double>::quiet_NaN()) {
        host_.report(job_, iterations, converged, criterion);
    }
    void report_rank(Index rank) { host_.report_rank(job_, rank); }
    void note(const std::string &line) { check(host_.note(job_, line.c_str())); }
    void predict(const Vector &interference) {
        check(host_.predict(job_, interference.data(), nullptr));
    }
    void predict(bss_interference_fn formula) { check(host_.predict(job_, nullptr, formula)); }

  private:
    static void check(bss_status status);
    const bss_value &value(const char *option) const;
    Index packed_width() const;

    template <class Real, class Kernel>
    Sums run_pass(const Pass &pass, const double *matrix, Index matrix_rows, Kernel &kernel) {
        struct Call {
            Kernel &kernel;
            Index scratch_rows;
        } call{kernel, pass.scratch_rows};
        const auto on_tile = [](void *user, const bss_tile *tile, double *sums) {
            const Call &self = *static_cast<Call *>(user);
            self.kernel(
                Tile<Real>{{static_cast<Real *>(tile->data), tile->rows, tile->stride},
                           {static_cast<Real *>(tile->scratch), self.scratch_rows, tile->stride},
                           static_cast<const Real *>(tile->weights),
                           tile->length,
                           tile->first,
                           tile->unweighted != 0},
                sums);
        };
        return run_pass({.size = sizeof(bss_pass),
                         .kernel = on_tile,
                         .user = &call,
                         .sums = pass.sums,
                         .type = std::is_same_v<Real, float> ? BSS_F32 : BSS_F64,
                         .flags = pass.flags,
                         .matrix = matrix,
                         .matrix_rows = matrix_rows,
                         .scratch_rows = pass.scratch_rows,
                         .history = pass.history,
                         .subsample = pass.subsample,
                         .cost = pass.cost});
    }
    Sums run_pass(const bss_pass &pass);

    const bss_host &host_;
    bss_job *job_;
};

} // namespace bss
