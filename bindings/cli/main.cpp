// The command line of bss.
#include "formats/array.hpp"
#include "options.hpp"
#include "ranks.hpp"

#include <CLI/CLI.hpp>
#include <csignal>

namespace bss::cli {
namespace {

constexpr const char *main_footer = R"(Examples:
  bss separate recording.edf -o sources.csv --model model.json --plot sources.svg
  bss apply recording.edf --model model.json --remove 1,3 -o cleaned.edf
  bss separate --help

Exit codes: 0 success, 1 bad data, 2 bad use, 3 a failure of the system, such as a full disk.)";

constexpr const char *separate_footer = R"(Examples:
  bss separate ecg.csv --channels 2-9 -p 'jade | oforia' -o sources.csv
  bss separate left.wav right.wav -o voices.wav
  bss separate run1.edf run2.edf --highpass 1 --model model.json --plot sources.svg
  bss separate array.cf32 --channel-count 8 -p 'whiten(components=4) | jade' -o beams.npy

Files have one row per sample, and the extension picks the format:
  .csv .tsv .txt .dat, .wav .flac, .edf .bdf, .npy, and raw .f32 .f64 .i16 .cf32 .ci16 .raw)";

constexpr const char *apply_footer = R"(Examples:
  bss apply run3.edf --model model.json -o sources.npy
  bss apply run3.edf --model model.json --remove 1,3 -o cleaned.edf --plot cleaned.svg)";

constexpr const char *stream_footer = R"(Examples:
  bss stream --type i16 --channel-count 4 < mixture.i16 > sources.f32
  bss stream --start model.json --freeze < mixture.f32 > sources.f32

Samples are interleaved and little-endian. Sources are f32 or cf32; f64 or cf64 if the input is.)";

constexpr const char *stages_footer = R"(Examples:
  bss stages
  bss stages whiten)";

const CLI::Validator positive(
    [](const std::string &text) {
        const double value = std::strtod(text.c_str(), nullptr);
        return value >= 1e-9 && value <= 1e12 ? "" : text + " is not a positive number in range";
    },
    "");

// An empty value would pass for an option left out, as when a script's variable is unset.
const CLI::Validator
    not_empty([](const std::string &text) { return text.empty() ? "the value is empty" : ""; }, "");

CLI::Option *add_text(CLI::App &command, const char *names, std::string &value, const char *kind,
                      const char *help) {
    return command.add_option(names, value, help)->type_name(kind)->check(not_empty);
}

void add_pipeline(CLI::App &command, Options &options, const char *help) {
    command.add_option("-p,--pipeline", options.pipeline, help)->type_name("STAGES");
}

void add_raw_options(CLI::App &command, Options &options) {
    std::vector<std::string> types;
    for (const SampleType &type : sample_types()) {
        types.emplace_back(type.name);
    }
    command.add_option("--type", options.file.type, "Type of raw samples: " + join(types, " "))
        ->type_name("TYPE")
        ->check(CLI::IsMember(types).description(""));
    command.add_option("-n,--channel-count", options.file.channel_count, "Channels in raw samples")
        ->type_name("N")
        ->check(CLI::Range(Index{1}, max_columns).description(""));
}

void add_recording_options(CLI::App &command, Options &options) {
    command
        .add_option("INPUT", options.inputs,
                    "Recordings with the same channels, or one mono file for each channel")
        ->type_name("")
        ->required();
    add_text(command, "-o,--output", options.output, "FILE", "Write the result");
    add_text(command, "--plot", options.plot, "FILE",
             "Draw the channels beside the result, as SVG");
    add_text(command, "--channels", options.channels, "LIST",
             "Names, numbers and ranges counted from 1 (default: all signals)");
    command.add_flag("--keep", options.keep,
                     "Put the columns that took no part beside the sources");
    command.add_option("--rate", options.file.rate, "Sampling rate, if the input states none")
        ->type_name("HZ")
        ->check(positive);
    add_raw_options(command, options);
    command.add_flag("--transpose", options.file.transpose,
                     "The .npy files have a row per channel");
    command.add_option("--threads", options.file.threads, "Threads to use (default: all cores)")
        ->type_name("N")
        ->check(CLI::Range(0, 4096).description(""));
    command.add_flag("--json", options.json, "Print the report as JSON");
}

void add_separate(CLI::App &app, Options &options) {
    CLI::App &command = *app.add_subcommand("separate", "Find the sources of a recording");
    add_pipeline(command, options, "How to separate; see `bss stages` (default: auto)");
    add_text(command, "--model", options.model, "FILE", "Save the model, for `bss apply`");
    command.add_option("--highpass", options.highpass, "Filter out slow drift, for the fit only")
        ->type_name("HZ")
        ->check(positive);
    add_recording_options(command, options);
    command.add_option("--memory", options.memory, "Memory to stay within, such as 256M or 2G")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    command.footer(separate_footer);
}

void add_apply(CLI::App &app, Options &options) {
    CLI::App &command =
        *app.add_subcommand("apply", "Use a saved model to get sources or to clean a recording");
    add_text(command, "--model", options.model, "FILE", "The model")->required();
    add_text(command, "--remove", options.remove, "LIST",
             "Give the recording without these components, such as 1,3");
    add_recording_options(command, options);
    command.footer(apply_footer);
}

void add_stream(CLI::App &app, Options &options) {
    CLI::App &command =
        *app.add_subcommand("stream", "Separate raw samples from standard input as they arrive");
    add_pipeline(command, options, "A streaming pipeline (default: aijo, or easi if complex)");
    add_raw_options(command, options);
    auto *start = add_text(command, "--start", options.start, "FILE", "Begin with this model");
    command.add_flag("--freeze", options.freeze, "Apply that model and learn nothing")
        ->needs(start);
    add_text(command, "--model", options.model, "FILE", "Save the model at the end of the input");
    command.footer(stream_footer);
}

void add_stages(CLI::App &app, Options &options) {
    CLI::App &command = *app.add_subcommand("stages", "List the stages that a pipeline can use");
    command.add_option("NAME", options.stage, "Give this stage's options")->type_name("");
    auto *json = command.add_flag("--json", options.json, "Print the tables as JSON");
    command.add_flag("--markdown", options.markdown, "Print the tables as a reference page")
        ->excludes(json);
    command.footer(stages_footer);
}

void run(int argc, char **argv) {
    Options options;
    CLI::App app("Blind source separation: recover signals from mixtures of them.", "bss");
    app.set_version_flag("--version", cat("bss ", bss_version()));
    app.require_subcommand(0, 1);
    add_separate(app, options);
    add_apply(app, options);
    add_stream(app, options);
    add_stages(app, options);
    app.footer(main_footer);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success &request) { // for help or the version
        app.exit(request);
        return;
    } catch (const CLI::ParseError &error) {
        const auto given = app.get_subcommands();
        bad_use(error.what(), "; see `bss ", given.empty() ? "" : given[0]->get_name() + ' ',
                "--help`");
    }
    if (app.get_subcommands().empty()) {
        bad_use("a subcommand is needed\n\n", app.help());
    }
    const Ranks ranks;
    if (app.got_subcommand("separate")) {
        separate(options, ranks);
    } else if (ranks.rank() == 0) { // only a fit has work to share
        (app.got_subcommand("apply")    ? apply
         : app.got_subcommand("stream") ? stream
                                        : stages)(options);
    }
}

} // namespace
} // namespace bss::cli

int main(int argc, char **argv) {
    std::signal(SIGXFSZ, SIG_IGN); // a limit on file size is then an error like a full disk
    try {
        bss::cli::run(argc, argv);
        if (!std::cout.flush()) {
            bss::cli::system_failure("cannot write standard output");
        }
        return 0;
    } catch (...) {
        return int(bss::cli::report_failure(std::current_exception()));
    }
}
