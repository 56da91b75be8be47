#include "streams/window.hpp"

namespace bss::streams {
namespace {

// Dropping what lies further back takes 5% of the weight, which costs 0.4 dB for a moment.
constexpr double memories_in_a_generation = 3;

} // namespace

template <class S>
Window<S>::Window(const bss_stream_setup &setup, double memory, Index length)
    : memory_(memory), shares_(length), mean_(setup.channels, 1),
      shift_(mean_), whole_{1, mean_, Matrix<S>(setup.channels, setup.channels)}, young_(whole_),
      centered_(parts_of<S> * setup.channels, length), weighted_(centered_.rows(), length),
      block_first_(mean_), block_products_(centered_.rows(), centered_.rows()) {
    if (setup.start != nullptr) {
        samples_ = std::min(setup.start->samples, memory);
        const auto covariance = whole_.second.reals();
        std::copy_n(setup.start->mean, mean_.reals().size(), mean_.reals().data());
        std::copy_n(setup.start->covariance, covariance.size(), covariance.data());
    }
}

template <class S> void Window<S>::Sums::clear() {
    weight = 0;
    fill(first, 0);
    fill(second, 0);
}

template <class S> void Window<S>::add(const Tile<double> &block) {
    renewal_ = 0;
    if (samples_ == 0) {
        begin(block.y);
    } else if (generation_age_ >= memories_in_a_generation * memory_) {
        end_generation();
    }
    share_out(block.weights);
    center(block.y);

    for (Index i = 0; i < centered_.rows(); ++i) {
        multiply_elements(centered_.row(i), shares(), length(), weighted_.row(i));
    }
    fill(block_products_, 0);
    add_products(weighted_.real_rows(), centered(), length(), block_products_.real_rows(),
                 Part::lower);
    add_block_to(whole_);
    if (has_young_) {
        add_block_to(young_);
    }
}

// Sums start from a sample, so that offsets cost no precision and a flat channel is exact.
template <class S> void Window<S>::begin(Rows<const double> x) {
    for (Index i = 0; i < mean_.rows(); ++i) {
        mean_(i, 0) = sample_at<S>(x, i, 0);
    }
    whole_.clear();
    generation_age_ = 0;
    has_young_ = false;
}

template <class S> void Window<S>::end_generation() {
    if (has_young_) {
        renewal_ = 1 / young_.weight;
        std::swap(whole_, young_);
        whole_.weight = 1;
        whole_.first *= renewal_;
        whole_.second *= renewal_;
    }
    young_.clear();
    generation_age_ = 0;
    has_young_ = true;
}

template <class S> void Window<S>::share_out(const double *weights) {
    for (Index t = 0; t < length(); ++t) {
        generation_age_ += weights[t];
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
        double sum = 0;
        add_products({centered, 1, 0}, {shares(), 1, 0}, length(), {&sum, 1, 0});
        mean += sum + kept_ * whole_.first.reals()[part];
        const double shift = mean - before;
        shift_.reals()[part] = shift;
        block_first_.reals()[part] = sum - (1 - kept_) * shift;
        std::transform(centered, centered + length(), centered,
                       [=](double v) { return v - shift; });
    }
}

template <class S> void Window<S>::add_block_to(Sums &sums) const {
    const Index m = mean_.rows();
    for (Index i = m - 1; i >= 0; --i) {
        const S shifted = sums.first(i, 0) - sums.weight * shift_(i, 0);
        for (Index j = 0; j <= i; ++j) {
            S entry = kept_ * (sums.second(i, j) - times(shifted, conjugate(shift_(j, 0))) -
                               times(shift_(i, 0), conjugate(sums.first(j, 0)))) +
                      block_products_(i, j);
            if constexpr (is_complex<S>) {
                entry += Complex(block_products_(m + i, m + j),
                                 block_products_(m + i, j) - block_products_(m + j, i));
            }
            sums.second(i, j) = i == j ? std::real(entry) : entry;
            sums.second(j, i) = conjugate(sums.second(i, j));
        }
        sums.first(i, 0) = kept_ * shifted + block_first_(i, 0);
    }
    sums.weight = kept_ * sums.weight + (1 - kept_);
}

template class Window<double>;
template class Window<Complex>;

} // namespace bss::streams
