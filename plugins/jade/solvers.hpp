// Two ways to find the unitary V that maximises J(V), the sum over the set of |diag(V M V^H)|^2.
#pragma once

#include "common/job.hpp"

namespace bss {

struct Limits {
    double tolerance; // on the angles of a step
    Index iterations;
};

template <class S> struct Rotation {
    Matrix<S> matrix;
    double criterion = 0;
    Index iterations = 0;
    bool converged = false;
};

template <class S> Rotation<S> jacobi_sweeps(Job &job, const Limits &limits);
template <class S> Rotation<S> lbfgs_ascent(Job &job, const Limits &limits);

} // namespace bss
