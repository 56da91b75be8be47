#include "outputs.hpp"

#include "channels.hpp"
#include "plot.hpp"
#include "progress.hpp"

namespace bss::cli {
namespace {

std::unique_ptr<PendingFile> pending(const std::string &path) {
    return path.empty() ? nullptr : std::make_unique<PendingFile>(path);
}

std::vector<std::string> source_names(Index count) {
    std::vector<std::string> names(count);
    for (Index k = 0; k < count; ++k) {
        names[k] = cat("source_", k + 1);
    }
    return names;
}

// Computes the output a block at a time.
class Conversion {
  public:
    Conversion(const Context &context, const Model &model, const std::vector<Index> &removed,
               const Dataset &data)
        : context_(context), model_(model.get()), removed_(removed), data_(data),
          computed_(removed.empty() ? bss_model_components(model_) : data.channels()) {}

    // Decides the output's columns. Those that took no part stay where they were; sources follow.
    std::vector<Track> plan(const Format &format, bool keep_others, Notes &notes) {
        const Reader &reader = *data_.first().reader;
        const Selection &channels = data_.first().channels;
        const bool copied = format.copies_from != nullptr && format.copies_from(reader);
        std::vector<Track> tracks;
        std::vector<std::string> dropped;
        for (Index k = 0; k < std::ssize(reader.columns) && (keep_others || cleans()); ++k) {
            const Column &column = reader.columns[k];
            const Index channel = std::ranges::find(channels, k) - channels.begin();
            if (channel < data_.channels()) {
                if (cleans()) {
                    add(tracks, {column.name, column.unit, k}, channel);
                }
            } else if (copied) {
                tracks.push_back({column.name, column.unit, k});
            } else if (column.numeric && column.rate == data_.rate()) {
                add(tracks, {column.name, column.unit, k}, computed_ + std::ssize(others_));
                others_.push_back(k);
            } else {
                dropped.push_back(reader.label(k));
            }
        }
        const std::vector<std::string> names = source_names(cleans() ? 0 : computed_);
        for (Index k = 0; k < std::ssize(names); ++k) {
            add(tracks, {names[k], ""}, k);
        }
        if (!dropped.empty()) {
            notes.push_back(cat("only an output in the input's format can carry ", join(dropped)));
        }
        return tracks;
    }

    // Calls `use` after each block is computed.
    void run(const char *task, const std::function<void()> &use) {
        constexpr Index values_per_block = 1 << 19; // enough to keep the threads busy
        Progress progress;
        const std::vector<Stretch> stretches = data_.stretches(values_per_block);
        for (const Stretch &stretch : stretches) {
            progress.show(task, double(&stretch - stretches.data()) / double(stretches.size()));
            stretch_ = &stretch;
            compute();
            use();
        }
    }

    bool cleans() const { return !removed_.empty(); }
    Index gaps() const { return std::ssize(gaps_); }
    const Block &input() const { return input_; }
    const Block &result() const { return result_; }

    // The result and the other columns, in the order of the plan.
    const Block &assembled() {
        if (others_.empty() && std::ranges::is_sorted(order_)) {
            return result_;
        }
        if (!others_.empty()) {
            stretch_->recording->reader->read(stretch_->first, stretch_->count, others_, other_);
        }
        assembled_.reshape(result_.rows, std::ssize(order_), result_.complex, result_.single());
        for (Index k = 0; k < assembled_.channels; ++k) {
            const bool computed = order_[k] < computed_;
            assembled_.copy_channel(k, computed ? result_ : other_,
                                    order_[k] - (computed ? 0 : computed_));
        }
        return assembled_;
    }

    std::vector<Range> measure() {
        std::vector<Range> ranges(order_.size());
        run("scaling", [&] {
            const Block &block = assembled();
            const Index parts = block.complex ? 2 : 1;
            block.visit([&](auto *value) {
                for (Index row = 0; row < block.rows; ++row) {
                    for (Range &range : ranges) {
                        std::for_each_n(value, parts, [&](double part) { range.include(part); });
                        value += parts;
                    }
                }
            });
        });
        return ranges;
    }

  private:
    void add(std::vector<Track> &tracks, Track track, Index place) {
        track.channel = std::ssize(order_);
        tracks.push_back(std::move(track));
        order_.push_back(place);
    }

    // The library refuses NaN, so gaps are computed as zeros and marked again afterwards. A
    // cleaned recording keeps such a row as it was, since its other values would be lost.
    void compute() {
        stretch_->read(input_);
        find_gaps(input_, gaps_);
        if (!gaps_.empty()) {
            gapless_ = input_;
            fill_rows(gapless_, gaps_, 0);
        }
        result_.reshape(input_.rows, computed_, input_.complex, data_.single());
        const bss_view x = (gaps_.empty() ? input_ : gapless_).view();
        const bss_buffer y = result_.buffer();
        const bss_status status =
            cleans() ? bss_remove(context_, model_, &x, removed_.data(), std::ssize(removed_), &y)
                     : bss_transform(context_, model_, &x, &y);
        if (status == BSS_ERROR_DATA) {
            bad_data(stretch_->recording->reader->path, ", counting from row ", stretch_->first + 1,
                     ": ", bss_context_error(context_));
        }
        context_.check(status);
        if (!cleans()) {
            fill_rows(result_, gaps_, NAN);
            return;
        }
        const Index width = input_.width();
        input_.visit([&](auto *original) {
            result_.visit([&](auto *cleaned) {
                for (const Index row : gaps_) {
                    std::copy_n(original + row * width, width, cleaned + row * width);
                }
            });
        });
    }

    const Context &context_;
    const bss_model *model_;
    const std::vector<Index> &removed_;
    const Dataset &data_;
    Index computed_;
    Selection others_;
    std::vector<Index> order_; // of the output's channels, among the computed and then the others
    const Stretch *stretch_ = nullptr;
    Block input_, gapless_, result_, other_, assembled_;
    std::vector<Index> gaps_;
};

} // namespace

Outputs::Outputs(const Dataset &data, const Options &options, const std::string &model_path)
    : data_(data), options_(options) {
    if (data.recordings().size() > 1 && (options.keep || !options.remove.empty())) {
        bad_use("--remove and --keep take one recording at a time");
    }
    if (!options.output.empty()) {
        format_ = &output_format(options.output, data.complex(), data.rate());
    }
    if (!options.plot.empty() && extension_of(options.plot) != "svg") {
        bad_use("a plot is an SVG file, so the name ", options.plot, " must end in .svg");
    }
    samples_ = pending(options.output);
    plot_ = pending(options.plot);
    model_ = pending(model_path);
}

void Outputs::write(const Context &context, const Model &model, const std::vector<Index> &removed,
                    Notes &notes) {
    Conversion conversion(context, model, removed, data_);
    std::unique_ptr<Writer> writer;
    if (samples_) {
        const bool one_input = data_.recordings().size() == 1;
        const Layout layout{.tracks = conversion.plan(*format_, options_.keep, notes),
                            .rows = data_.rows(),
                            .rate = data_.rate(),
                            .complex = data_.complex(),
                            .single = data_.single(),
                            .origin = one_input ? data_.first().reader.get() : nullptr,
                            .options = options_.file,
                            .measure = [&] { return conversion.measure(); }};
        writer = format_->create(samples_->file(), layout, notes);
    }
    const bool cleans = conversion.cleans();
    Panel before("Channels", data_.labels(), data_.rows());
    Panel after(
        cleans ? cat("Without component", removed.size() > 1 ? "s " : " ", as_ranges(removed))
               : "Sources",
        cleans ? data_.labels() : source_names(bss_model_components(model.get())), data_.rows());
    Index gaps = 0;
    if (samples_ || plot_) {
        conversion.run("writing", [&] {
            gaps += conversion.gaps();
            if (writer) {
                writer->write(conversion.assembled());
            }
            if (plot_) {
                before.add(conversion.input());
                after.add(conversion.result());
            }
        });
    }
    if (writer) {
        writer->finish();
    }
    if (writer && gaps > 0) {
        notes.push_back(cat(options_.output, " keeps the place of ", counted(gaps, "row"),
                            " with missing values", cleans ? ", copied without cleaning" : ""));
    }
    if (plot_) {
        plot_->file().write(draw(before, after, data_.rate(), cleans));
    }
    if (model_) {
        context.save(model, model_->file());
    }
    PendingFile::commit({samples_.get(), plot_.get(), model_.get()});
}

} // namespace bss::cli
