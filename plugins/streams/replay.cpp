#include "streams/replay.hpp"

#include "streams/algebra.hpp"

namespace bss::streams {
namespace {

// Gathers the samples of nonzero weight into the learner's blocks.
class Feeder {
  public:
    Feeder(Learner &learner, Index rows)
        : learner_(learner), block_(rows, round_up(learner.update(), BSS_TILE_MULTIPLE)),
          weights_(block_.cols()) {}

    void take(const Tile<double> &tile) {
        for (Index t = 0; t < tile.length; ++t) {
            if (tile.weights[t] > 0) {
                for (Index i = 0; i < block_.rows(); ++i) {
                    block_(i, filled_) = tile.y[i][t];
                }
                weights_[filled_] = tile.weights[t];
                if (++filled_ == learner_.update()) {
                    flush();
                }
            }
        }
    }

    const bss_estimate &flush() {
        if (filled_ > 0) {
            std::fill(weights_.begin() + filled_, weights_.end(), 0);
            estimate_ = learner_.learn({block_.real_rows(), {}, weights_.data(), block_.cols(), 0});
            filled_ = 0;
        }
        return estimate_;
    }

  private:
    Learner &learner_;
    Matrix<> block_;
    Vector weights_;
    Index filled_ = 0;
    bss_estimate estimate_{};
};

} // namespace

template <class S> void replay(Job &job, MakeTracker<S> make, Index enough) {
    const Index n = job.components();
    const auto identity = Matrix<S>::identity(n);
    const Vector zeros(parts_of<S> * n);
    const bss_estimate start{.mean = zeros.data(),
                             .unmixing = identity.reals().data(),
                             .covariance = identity.reals().data(),
                             .kurtosis = zeros.data(),
                             .samples = 0};
    const auto learner = make(job, {.size = sizeof(bss_stream_setup),
                                    .is_complex = is_complex<S>,
                                    .channels = n,
                                    .components = n,
                                    .standardize = 0,
                                    .step = 0,
                                    .precision = std::numeric_limits<double>::epsilon(),
                                    .start = &start});

    Feeder feeder(*learner, parts_of<S> * n);
    const Index passes = ceil_div(enough, job.state().samples);
    for (Index pass = 0; pass < passes; ++pass) {
        job.pass({.flags = BSS_PASS_IN_ORDER | (pass + 1 < passes ? BSS_PASS_REVISIT : 0)},
                 [&](const Tile<double> &tile, double *) { feeder.take(tile); });
    }

    const Matrix<S> unmixing(n, n, reinterpret_cast<const S *>(feeder.flush().unmixing));
    for (Index i = 0; i < n; ++i) {
        if (!(row_power(unmixing, i) > 0)) {
            throw Error(BSS_ERROR_DATA, "the last window holds fewer than ", n,
                        " independent signals; give it a longer memory, or use a stage that sees "
                        "all the samples at once, such as jacobi");
        }
    }
    job.apply(unmixing);
    job.report(passes, learner->has_converged());
    job.predict(learner->interference());
}

template void replay<double>(Job &, MakeTracker<double>, Index);
template void replay<Complex>(Job &, MakeTracker<Complex>, Index);

} // namespace bss::streams
