#include <numbers>

#include "support/support.hpp"

namespace bss::test {

using std::numbers::pi;

double Random::unit() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }

double Random::draw(Law law) {
    const double u = unit();
    const double sign = u < 0.5 ? -1 : 1;
    switch (law) {
    case Law::uniform:
        return std::sqrt(12.0) * (u - 0.5);
    case Law::laplace:
        return sign * std::log(unit()) / std::numbers::sqrt2;
    case Law::gaussian:
        return std::sqrt(-2 * std::log(u)) * std::cos(2 * pi * unit());
    case Law::exponential:
        return -std::log(u) - 1;
    case Law::bimodal:
        return (sign + 0.2 * draw(Law::gaussian)) / std::sqrt(1.04);
    case Law::binary:
        return sign;
    case Law::rayleigh:
        return (std::sqrt(-2 * std::log(u)) - std::sqrt(pi / 2)) / std::sqrt(2 - pi / 2);
    case Law::logistic:
        return std::log(u / (1 - u)) * std::sqrt(3.0) / pi;
    case Law::student5:
        return std::sqrt(3 * (std::pow(u, -0.4) - 1)) * std::cos(2 * pi * unit());
    case Law::sinusoid:
        return std::numbers::sqrt2 * std::cos(2 * pi * u);
    case Law::counts: {
        int arrivals = 0;
        double time = -std::log(u);
        for (; time < 0.5; ++arrivals) {
            time -= std::log(unit());
        }
        return (arrivals - 0.5) * std::numbers::sqrt2;
    }
    }
    return 0;
}

Matrix<> Random::sources(const std::vector<Law> &laws, Index n, Index samples) {
    return Matrix<>::from(n, samples,
                          [&](Index i, Index) { return draw(laws[i % std::ssize(laws)]); });
}

template <class S> Matrix<S> Random::gaussian(Index rows, Index cols) {
    Matrix<S> result(rows, cols);
    for (double &value : result.reals()) {
        value = draw(Law::gaussian) / std::sqrt(parts_of<S>);
    }
    return result;
}
template Matrix<> Random::gaussian(Index, Index);
template Matrix<Complex> Random::gaussian(Index, Index);

Mixture<> mixture(const std::vector<Law> &laws, Index n, Index samples, std::uint64_t seed) {
    Random random(seed);
    Mixture<> result{random.sources(laws, n, samples), random.gaussian(n, n), {}};
    result.x = result.mixing * result.sources;
    return result;
}

Mixture<Complex> complex_mixture(Index n, Index samples, std::uint64_t seed) {
    Random random(seed);
    const auto symbol = [&](Index i, Index) {
        const Law law = i % 3 == 2 ? Law::uniform : Law::binary;
        const Complex drawn{random.draw(law), random.draw(law)};
        return i % 3 == 1 ? drawn.real() : drawn / std::numbers::sqrt2;
    };
    Mixture<Complex> result{
        Matrix<Complex>::from(n, samples, symbol), random.gaussian<Complex>(n, n), {}};
    result.x = result.mixing * result.sources;
    return result;
}

} // namespace bss::test
