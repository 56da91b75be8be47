#include "streams/window.hpp"

namespace bss::streams {

template <class S>
Window<S>::Window(const bss_stream_setup &setup, double memory, Index length)
    : memory_(memory), shares_(length), mean_(setup.channels, 1), shift_(mean_),
      covariance_(setup.channels, setup.channels), centered_(parts_of<S> * setup.channels, length),
      weighted_(centered_.rows(), length), products_(centered_.rows(), centered_.rows()) {
    if (setup.start != nullptr) {
        samples_ = std::min(setup.start->samples, memory);
        std::copy_n(setup.start->mean, mean_.reals().size(), mean_.reals().data());
        std::copy_n(setup.start->covariance, covariance_.reals().size(),
                    covariance_.reals().data());
    }
}

template <class S> void Window<S>::add(const Tile<double> &block) {
    if (samples_ == 0) {
        // Sums start from a sample, so that offsets cost no precision and a flat channel is exact.
        fill(covariance_, 0);
        for (Index i = 0; i < mean_.rows(); ++i) {
            mean_(i, 0) = sample_at<S>(block.y, i, 0);
        }
    }
    share_out(block.weights);
    center(block.y);

    for (Index i = 0; i < centered_.rows(); ++i) {
        multiply_elements(centered_.row(i), shares(), length(), weighted_.row(i));
    }
    fill(products_, 0);
    add_products(rows_of(weighted_), centered(), length(), rows_of(products_), Part::lower);

    const Index m = mean_.rows();
    for (Index i = 0; i < m; ++i) {
        for (Index j = 0; j <= i; ++j) {
            S entry = kept_ * (covariance_(i, j) + shift_(i, 0) * conjugate(shift_(j, 0))) +
                      products_(i, j);
            if constexpr (is_complex<S>) {
                entry +=
                    Complex(products_(m + i, m + j), products_(m + i, j) - products_(m + j, i));
            }
            covariance_(i, j) = entry;
            covariance_(j, i) = conjugate(entry);
        }
    }
}

template <class S> void Window<S>::share_out(const double *weights) {
    for (Index t = 0; t < length(); ++t) {
        samples_ = std::min(samples_ + weights[t], memory_);
        shares_[t] = std::min(weights[t] / samples_, 1.0);
    }
    kept_ = 1;
    for (Index t = length() - 1; t >= 0; --t) {
        const double rate = shares_[t];
        shares_[t] *= kept_;
        kept_ *= 1 - rate;
    }
}

template <class S> void Window<S>::center(Rows<const double> x) {
    for (Index row = 0; row < x.count; ++row) {
        const Index part = row % mean_.rows() * parts_of<S> + row / mean_.rows();
        double &mean = mean_.reals()[part];
        const double before = mean;
        double *centered = centered_.row(row);
        std::transform(x[row], x[row] + length(), centered, [=](double v) { return v - before; });
        double step = 0;
        add_products({centered, 1, 0}, {shares(), 1, 0}, length(), {&step, 1, 0});
        mean += step;
        const double shift = mean - before;
        shift_.reals()[part] = shift;
        std::transform(centered, centered + length(), centered,
                       [=](double v) { return v - shift; });
    }
}

template class Window<double>;
template class Window<Complex>;

} // namespace bss::streams
