// What AIJO and AJO share: a GWFOE with a fixed weight, behind either whitener.
#pragma once

#include "common/gwfoe/estimator.hpp"
#include "streams/gradient.hpp"
#include "streams/tracker.hpp"

namespace bss::streams {

inline constexpr std::array pairwise_options{
    real_option("w", "0.5", {0, 1, "aeml aml sica massfoc jade eml"},
                "the weight of the GWFOE, or the name of the estimator that it gives"),
    gwfoe::kurtosis_option,
    memory_option,
    update_option,
    whitener_option,
    whitener_step_option,
};

class Pairwise : public Tracker<double> {
  public:
    Pairwise(Job &job, const bss_stream_setup &setup)
        : Tracker(job, setup), estimator_(gwfoe::chosen_estimator(job)),
          exact_(job.word("whitener") == "exact"), step_(job.real("step")), gradient_(rows()) {
        // A start stands for its samples only if its kurtoses stand for their fourth moments.
        for (Index i = 0; i < outputs() && window().samples() > 0; ++i) {
            if (is_live(i) && !std::isfinite(setup.start->kurtosis[i])) {
                Tracker::forget();
            }
        }
    }

    bss_interference_fn interference() const override {
        return gwfoe::interference_at(estimator_.w);
    }

  protected:
    const gwfoe::Estimator &estimator() const { return estimator_; }
    bool is_exact() const { return exact_; }

    // E[y^4] for an output of a start that stands for its samples.
    double fourth_moment(const bss_estimate &start, Index output) const {
        return is_live(output) ? 3 + start.kurtosis[output] : 3;
    }

    // Adds a block to the window, and writes its white signals.
    void write_white(const Tile<double> &block, Rows<double> signals) {
        if (exact_) {
            whiten(block);
            write_signals(signals);
        } else {
            watch(block);
            write_signals(signals);
            gradient_.whiten(signals, block, step_, rows());
        }
    }

  private:
    gwfoe::Estimator estimator_;
    bool exact_;
    double step_;
    RelativeGradient<double> gradient_;
};

} // namespace bss::streams
