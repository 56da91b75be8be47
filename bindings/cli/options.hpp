// The parsed command line, and the subcommands that act on it.
#pragma once

#include "formats/recording.hpp"

namespace bss::cli {

struct Options {
    std::vector<std::string> inputs;
    FileOptions file;
    std::string channels;
    std::string pipeline;
    double highpass = 0;
    Index memory = 0;

    std::string model, start; // the model that is saved or applied; the one a stream begins with
    std::string remove;
    bool freeze = false;

    std::string output, plot;
    bool keep = false, json = false, markdown = false;
    std::string stage;
};

class Ranks;

void separate(const Options &options, const Ranks &ranks);
void apply(const Options &options);
void stream(const Options &options);
void stages(const Options &options);

} // namespace bss::cli
