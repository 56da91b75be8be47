// The two products that dominate a pass, for Real = float or double. They neither allocate nor
// lock, and take rows of any alignment.
#pragma once

#include "numerics/error.hpp"

#include <type_traits>

namespace bss {

// Rows of samples in someone else's memory.
template <class Real> struct Rows {
    Real *data;
    Index count;
    Index stride;

    Real *operator[](Index i) const { return data + i * stride; }
    Rows slice(Index first, Index rows) const { return {(*this)[first], rows, stride}; }
    Rows shifted(Index columns) const { return {data + columns, count, stride}; }
    operator Rows<const Real>() const { return {data, count, stride}; }
};

// Lengths below are multiples of this, which is one vector of floats on the widest target.
inline constexpr Index length_multiple = 16;

// What to add to a product: a value for each of its rows, or for each of its columns, or neither.
template <class Real> struct Bias {
    const Real *of_row = nullptr;
    const Real *of_column = nullptr;
};

// out[i][t] = bias + sum over k of a[i][k] * x[k][t], for t < length. This one takes any length.
void multiply(Rows<const float> a, Rows<const float> x, Index length, Rows<float> out,
              Bias<float> bias = {});
void multiply(Rows<const double> a, Rows<const double> x, Index length, Rows<double> out,
              Bias<double> bias = {});

// Which entries of a product are wanted. With `lower`, some above the diagonal are written too.
enum class Part { all, lower };

// sums[i][j] += sum over t < length of a[i][t] * b[j][t].
void add_products(Rows<const float> a, Rows<const float> b, Index length, Rows<double> sums,
                  Part part = Part::all);
void add_products(Rows<const double> a, Rows<const double> b, Index length, Rows<double> sums,
                  Part part = Part::all);

// out[t] = a[t] * b[t], for t < length.
void multiply_elements(const float *a, const float *b, Index length, float *out);
void multiply_elements(const double *a, const double *b, Index length, double *out);

// out[t] = a[t] - b[t], for t < length.
void subtract_elements(const float *a, const float *b, Index length, float *out);
void subtract_elements(const double *a, const double *b, Index length, double *out);

} // namespace bss
