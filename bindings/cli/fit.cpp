#include "fit.hpp"

#include "formats/strings.hpp"
#include "highpass.hpp"
#include "progress.hpp"

#include <optional>

namespace bss::cli {
namespace {

// The callback source that the library pulls its samples from.
class Source {
  public:
    Source(const Dataset &data, const Ranks &ranks)
        : stretches_(data.stretches(ranks.rank(), ranks.count())),
          width_(data.channels() * (data.complex() ? 2 : 1)), single_(data.single()) {}

    // The filtered channels get their raw means back, so that the model suits the raw samples.
    void filter_above(double cutoff, const Ranks &ranks) {
        std::vector<double> sums(width_ + 1); // the last counts the rows
        ranks.together([&] {
            for (const Stretch &stretch : stretches_) {
                load(stretch);
                fill_rows(block_, gaps_, 0);
                block_.visit([&](auto *values) {
                    for (Index row = 0; row < block_.rows; ++row, values += width_) {
                        std::transform(values, values + width_, sums.begin(), sums.begin(),
                                       std::plus());
                    }
                });
                sums.back() += double(block_.rows - std::ssize(gaps_));
            }
        });
        ranks.sum(sums);
        std::vector<double> means(width_);
        for (Index k = 0; k < width_; ++k) {
            means[k] = std::isfinite(sums[k]) ? sums[k] / std::max(sums.back(), 1.0) : 0;
        }
        highpass_.emplace(cutoff, std::move(means));
    }

    static std::int32_t read(void *self, bss_block *block) noexcept {
        auto &source = *static_cast<Source *>(self);
        try {
            source.next(*block);
            return 0;
        } catch (...) {
            source.failure_ = std::current_exception();
            return 1;
        }
    }

    static std::int32_t rewind(void *self) noexcept {
        static_cast<Source *>(self)->position_ = 0;
        return 0;
    }

    // The library knows only that a read failed; this has the reason.
    void rethrow_failure() const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

  private:
    void load(const Stretch &stretch) {
        stretch.read(block_);
        if (block_.single() && !single_) { // beside a recording in double precision
            const Block narrow = block_;
            block_.reshape(narrow.rows, narrow.channels, narrow.complex, false);
            for (Index k = 0; k < narrow.channels; ++k) {
                block_.copy_channel(k, narrow, k);
            }
        }
        find_gaps(block_, gaps_);
    }

    void next(bss_block &next) {
        if (position_ == stretches_.size()) {
            return;
        }
        const Stretch &stretch = stretches_[position_];
        next.starts_segment = position_ == 0 || stretch.first == 0;
        ++position_;
        load(stretch);
        weights_.assign(gaps_.empty() ? 0 : block_.rows, 1);
        for (const Index row : gaps_) {
            weights_[row] = 0;
        }
        if (highpass_) {
            filter(next.starts_segment != 0);
        }
        next.samples = block_.view();
        if (!weights_.empty()) {
            next.weights = bss_planar(weights_.data(), BSS_U8, 1, block_.rows);
        }
    }

    void filter(bool starts_segment) {
        if (starts_segment) {
            highpass_->restart();
        }
        block_.visit([&](auto *values) {
            for (Index row = 0; row < block_.rows; ++row) {
                if (weights_.empty() || weights_[row] != 0) {
                    highpass_->filter(values + row * width_);
                } else {
                    highpass_->restart();
                }
            }
        });
    }

    std::vector<Stretch> stretches_;
    Index width_;
    bool single_;
    std::size_t position_ = 0;
    Block block_;
    std::vector<Index> gaps_;
    std::vector<std::uint8_t> weights_;
    std::optional<Highpass> highpass_;
    std::exception_ptr failure_;
};

double cutoff_fraction(double hertz, double rate) {
    if (rate <= 0) {
        bad_use("--highpass needs a sampling rate, and the input states none; pass --rate HZ");
    }
    if (hertz >= rate / 2) {
        bad_use("--highpass must be below half the sampling rate, ", rate / 2, " Hz");
    }
    return hertz / rate;
}

// --memory is for the whole process, and the code and the blocks being read need a part of it.
Index library_budget(Index memory) {
    constexpr Index own_needs = Index{64} << 20;
    return std::max(memory - own_needs, (memory + 1) / 2);
}

Model with_names(const Context &context, Model model, std::vector<std::string> names) {
    if (std::ranges::all_of(names, &std::string::empty)) {
        return model;
    }
    std::vector<const char *> pointers;
    for (std::string &name : names) {
        name = valid_utf8(name);
        pointers.push_back(name.c_str());
    }
    return context.make(bss_model_with_names, model.get(), pointers.data(), std::ssize(pointers));
}

} // namespace

Model fit(const Context &context, const Dataset &data, const Options &options, const Ranks &ranks,
          Notes &notes) {
    Source source(data, ranks);
    double cutoff = 0;
    ranks.together([&] {
        if (data.rows() <= data.channels() && data.rows() > 1) {
            bad_data("the input has ", data.channels(), " channels of only ", data.rows(),
                     " samples; each row must be a sample, so transpose it (--transpose for .npy)");
        }
        cutoff = options.highpass > 0 ? cutoff_fraction(options.highpass, data.rate()) : 0;
        context.check(bss_context_set_memory(context, library_budget(options.memory)));
    });
    if (cutoff > 0) {
        source.filter_above(cutoff, ranks);
    }
    ranks.attach(context);

    const std::vector<double> steps = data.steps();
    const bss_view step_view = bss_planar(steps.data(), BSS_F64, 1, data.channels());
    Model model;
    bss_status status = BSS_OK;
    ranks.together([&] {
        Progress progress;
        const auto show = [](void *bar, const char *stage, double fraction) {
            static_cast<Progress *>(bar)->show(stage, fraction);
            return 0;
        };
        bss_context_set_progress(context, ranks.rank() == 0 ? +show : nullptr, &progress);
        bss_model *fitted = nullptr;
        status = bss_fit_source(context, options.pipeline.c_str(), Source::read, Source::rewind,
                                &source, &step_view, nullptr, &fitted);
        model.reset(fitted);
        source.rethrow_failure();
    });
    ranks.together([&] { context.check(status); });
    if (status == BSS_NOT_CONVERGED) {
        notes.emplace_back(bss_context_error(context));
    }
    bss_context_set_progress(context, nullptr, nullptr);
    return with_names(context, std::move(model), data.names());
}

} // namespace bss::cli
