// Which columns of a file are the channels to separate.
#pragma once

#include "formats/recording.hpp"

namespace bss::cli {

// The columns that `list` gives by name, number or range, in the file's order. Without a list,
// all that look like signals.
Selection choose_channels(const Reader &reader, const std::string &list);

// The columns that stand for the channels of `owner`, a model or an earlier recording: by name if
// both sides have names, else by position. An empty name is none.
Selection match_channels(const Reader &reader, const std::string &list,
                         const std::vector<std::string> &names, const std::string &owner);

// Indices from 0 for a list of numbers and ranges that count from 1 to `limit`.
std::vector<Index> parse_components(const std::string &list, Index limit);

// Indices as a list that parses again, such as "1,4-9".
std::string as_ranges(const std::vector<Index> &indices);

} // namespace bss::cli
