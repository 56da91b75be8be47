#include "channels.hpp"

#include "formats/strings.hpp"
#include "formats/text.hpp"

#include <map>
#include <set>

namespace bss::cli {
namespace {

// EDF files pad labels with dots, and no two programs agree on the case of "FP1".
std::string loose(std::string_view name) { return lowercase(trimmed(name, " .")); }

// Adds the indices of "3" or "2-9", and says whether the item has such a form.
bool add_range(std::string_view item, Index limit, const char *noun, std::set<Index> &indices) {
    const std::size_t dash = item.find('-', 1);
    const auto first = number_in<Index>(trimmed(item.substr(0, dash)));
    const auto last = dash == item.npos ? first : number_in<Index>(trimmed(item.substr(dash + 1)));
    if (!first || !last) {
        return false;
    }
    if (*first < 1 || *last > limit || *first > *last) {
        bad_use("there is no ", noun, ' ', item, "; they count from 1 to ", limit);
    }
    for (Index number = *first; number <= *last; ++number) {
        indices.insert(number - 1);
    }
    return true;
}

// Finds the columns of a name: those spelled exactly so, or failing that, loosely so.
class Directory {
  public:
    Directory(const Reader &reader, const Selection &among) {
        for (const Index k : among) {
            exact_[valid_utf8(reader.columns[k].name)].push_back(k);
            loose_[loose(reader.columns[k].name)].push_back(k);
        }
    }

    Selection &operator[](const std::string &name) {
        const auto found = exact_.find(valid_utf8(name));
        return found != exact_.end() ? found->second : loose_[loose(name)];
    }

  private:
    std::map<std::string, Selection> exact_, loose_;
};

template <class Test> Selection columns_where(const Reader &reader, const Test &test) {
    Selection selection;
    for (Index k = 0; k < std::ssize(reader.columns); ++k) {
        if (test(reader.columns[k])) {
            selection.push_back(k);
        }
    }
    return selection;
}

Selection all_columns(const Reader &reader) {
    return columns_where(reader, [](const Column &) { return true; });
}

Selection listed_columns(const Reader &reader, const std::string &list) {
    std::set<Index> chosen;
    Directory directory(reader, all_columns(reader));
    text::Fields items;
    for (const std::string_view item : items.split(list, ',')) {
        if (add_range(item, std::ssize(reader.columns), "column", chosen)) {
            continue;
        }
        const Selection &named = directory[std::string(item)];
        if (item.empty() || named.empty()) {
            std::vector<std::string> labels;
            for (const Index k : all_columns(reader)) {
                labels.push_back(reader.label(k));
            }
            bad_use(reader.path, " has no channel '", item, "'; it has ", join(labels));
        }
        chosen.insert(named.begin(), named.end());
    }
    return {chosen.begin(), chosen.end()};
}

Selection checked(const Reader &reader, Selection selection) {
    if (selection.empty()) {
        bad_data(reader.path, " has no column that looks like a signal; name some with --channels");
    }
    std::map<double, Selection, std::greater<>> by_rate;
    for (const Index k : selection) {
        const Column &column = reader.columns[k];
        if (!column.numeric) {
            bad_use(reader.label(k), " of ", reader.path, " holds ", column.aside, ", not numbers");
        }
        if (!column.fault.empty()) {
            bad_data(column.fault);
        }
        by_rate[column.rate].push_back(k);
    }
    if (by_rate.size() > 1) {
        std::string choices;
        for (const auto &[rate, channels] : by_rate) {
            choices += cat("\n  ", rate, " Hz: --channels ", as_ranges(channels));
        }
        bad_use("the channels of ", reader.path,
                " differ in sampling rate; pick one rate:", choices);
    }
    if (reader.columns[selection.front()].rows == 0) {
        bad_data(reader.path, " has no samples");
    }
    return selection;
}

} // namespace

Selection choose_channels(const Reader &reader, const std::string &list) {
    const auto is_signal = [](const Column &column) { return column.aside.empty(); };
    return checked(reader,
                   list.empty() ? columns_where(reader, is_signal) : listed_columns(reader, list));
}

Selection match_channels(const Reader &reader, const std::string &list,
                         const std::vector<std::string> &names, const std::string &owner) {
    const auto has_name = [](const Column &column) { return !column.name.empty(); };
    if (!std::ranges::all_of(names, &std::string::empty) &&
        std::ranges::any_of(reader.columns, has_name)) {
        Directory directory(reader,
                            list.empty() ? all_columns(reader) : listed_columns(reader, list));
        Selection matched;
        std::vector<std::string> absent;
        // Repeated names pair off in order.
        for (const std::string &name : names) {
            Selection &free = directory[name];
            std::erase_if(free, [&](Index k) { return std::ranges::count(matched, k) > 0; });
            if (free.empty()) {
                absent.push_back(cat('\'', printable(name), '\''));
            } else {
                matched.push_back(free.front());
            }
        }
        if (absent.empty()) {
            return checked(reader, matched);
        }
        // Only a list of wholly different names is taken by position.
        if (list.empty() || !matched.empty()) {
            bad_data(reader.path, " lacks ", join(absent), " of ", owner,
                     matched.empty() ? "; to match channels by position, pass --channels" : "");
        }
    }
    Selection selection = choose_channels(reader, list);
    if (selection.size() != names.size()) {
        bad_data(owner, " has ", counted(std::ssize(names), "channel"), " and ", reader.path,
                 " has ", selection.size(), "; pick the right ones with --channels");
    }
    return selection;
}

std::vector<Index> parse_components(const std::string &list, Index limit) {
    std::set<Index> components;
    text::Fields items;
    for (const std::string_view item : items.split(list, ',')) {
        if (!add_range(item, limit, "component", components)) {
            bad_use("'", item, "' is not a component's number or a range such as 2-4");
        }
    }
    return {components.begin(), components.end()};
}

std::string as_ranges(const std::vector<Index> &indices) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) {
            ++last;
        }
        ranges.push_back(cat(indices[first] + 1, last > first ? cat('-', indices[last] + 1) : ""));
    }
    return join(ranges, ",");
}

} // namespace bss::cli
