//   pipeline = step { "|" step }
//   step     = name [ "(" [ name "=" value { "," name "=" value } ] ")" ]
//   value    = word | item | "[" item { "," item } "]"
//   item     = number [ ":" number ]
#include "src/descriptor.hpp"

#include <charconv>
#include <cstring>
#include <numeric>
#include <utility>

namespace bss {
namespace {

constexpr std::size_t max_length = 1 << 17;
constexpr std::size_t max_steps = 64;
constexpr double max_list = 4096;
constexpr std::size_t max_quoted = 40;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const bool same = (letter | ' ') == (b[j - 1] | ' '); // in either case
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + !same});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

std::string suggestion(std::string_view given, const std::vector<std::string_view> &valid) {
    const auto nearest = std::min_element(valid.begin(), valid.end(), [&](auto a, auto b) {
        return edit_distance(given, a) < edit_distance(given, b);
    });
    return nearest == valid.end() ? "" : text("; did you mean '", *nearest, "'?");
}

bool takes_integers(const bss_option &option) {
    return option.type == BSS_OPTION_INTEGER || option.type == BSS_OPTION_INTEGERS;
}

std::string expectation(const bss_option &option) {
    std::vector<std::string_view> choices = words_of(option);
    const std::string numbers = text(takes_integers(option) ? "a whole number" : "a number",
                                     " from ", option.minimum, " to ", option.maximum);
    if (option.type != BSS_OPTION_WORD) {
        choices.insert(choices.begin(), numbers);
    }
    return text("'", option.name, "' takes ", alternatives(choices));
}

std::string value_text(const Value &value, const bss_option &option) {
    std::string items;
    const Vector &numbers = value.numbers;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (takes_integers(option) && last + 1 < numbers.size() &&
               numbers[last + 1] == numbers[last] + 1) {
            ++last;
        }
        items += text(first > 0 ? ", " : "", numbers[first],
                      last > first ? text(":", numbers[last]) : "");
    }
    return value.word + (items.find(',') == std::string::npos ? items : "[" + items + "]");
}

class Parser {
  public:
    explicit Parser(std::string_view source) : source_(source) {}

    bool at_end() { return skip_space() == source_.size(); }

    std::vector<Step> pipeline() {
        std::vector<Step> steps;
        do {
            if (steps.size() == max_steps) {
                fail(at_, "a pipeline has at most ", max_steps, " stages");
            }
            steps.push_back(step());
        } while (accept('|'));
        if (!at_end()) {
            fail(at_, "expected '|' or the end");
        }
        return steps;
    }

  private:
    template <class... Parts> [[noreturn]] static void fail(std::size_t at, const Parts &...parts) {
        throw Error(BSS_ERROR_PIPELINE, "pipeline, position ", at + 1, ": ", parts...);
    }

    std::size_t skip_space() {
        return at_ = std::min(source_.find_first_not_of(" \t\r\n\f\v", at_), source_.size());
    }

    char peek() { return at_end() ? '\0' : source_[at_]; }

    bool accept(char symbol) {
        const bool found = peek() == symbol;
        at_ += found;
        return found;
    }

    void expect(char symbol, const char *wanted) {
        if (!accept(symbol)) {
            fail(at_, "expected ", wanted);
        }
    }

    std::string_view name(const char *wanted) {
        if (!is_letter(peek())) {
            fail(at_, "expected ", wanted);
        }
        const std::size_t start = at_;
        while (at_ < source_.size() && (is_letter(source_[at_]) || is_digit(source_[at_]))) {
            ++at_;
        }
        if (at_ - start > max_quoted) {
            fail(start, "a name has at most ", max_quoted, " characters");
        }
        return source_.substr(start, at_ - start);
    }

    Step step() {
        const std::size_t start = skip_space();
        const std::string_view given = name("the name of a stage");
        const StageEntry *stage = find_stage(given);
        if (stage == nullptr) {
            std::vector<std::string_view> names;
            for (const StageEntry *known : all_stages()) {
                names.emplace_back(known->table.name);
            }
            fail(start, "unknown stage '", given, "'", suggestion(given, names), skipped_modules());
        }

        Step step{stage, std::vector<Value>(stage->options.size()), std::string(given)};
        std::vector<bool> is_given(stage->options.size());
        if (accept('(') && !accept(')')) {
            const char *separator = "(";
            do {
                step.text += std::exchange(separator, ", ");
                setting(step, is_given);
            } while (accept(','));
            expect(')', "',' or ')'");
            step.text += ')';
        }
        for (std::size_t i = 0; i < is_given.size(); ++i) {
            if (!is_given[i]) {
                step.values[i] = default_value(step, stage->options[i]);
            }
        }
        return step;
    }

    static Value default_value(const Step &step, const bss_option &option) {
        try {
            return Parser(option.default_value).value(option);
        } catch (const Error &) {
            throw Error(BSS_ERROR_PLUGIN, step.name(),
                        " has a wrong default: ", expectation(option));
        }
    }

    void setting(Step &step, std::vector<bool> &is_given) {
        const std::size_t start = skip_space();
        const std::string_view key = name("an option, as name=value");
        std::vector<std::string_view> keys;
        for (const bss_option &option : step.stage->options) {
            keys.emplace_back(option.name);
        }
        const std::size_t index = std::find(keys.begin(), keys.end(), key) - keys.begin();
        if (index == keys.size()) {
            fail(start, step.name(), " has no option '", key, "'", suggestion(key, keys));
        }
        if (is_given[index]) {
            fail(start, "'", key, "' is given twice");
        }
        is_given[index] = true;
        expect('=', "'=' and a value");
        const bss_option &option = step.stage->options[index];
        step.values[index] = value(option);
        step.text += text(key, "=", value_text(step.values[index], option));
    }

    Value value(const bss_option &option) {
        const std::size_t start = skip_space();
        Value result;
        if (is_letter(peek())) {
            result.word = name("a word");
            const std::vector<std::string_view> words = words_of(option);
            if (std::find(words.begin(), words.end(), result.word) == words.end()) {
                fail(start, expectation(option), ", not '", result.word, "'",
                     suggestion(result.word, words));
            }
        } else if (option.type >= BSS_OPTION_INTEGERS && accept('[')) {
            do {
                item(option, result.numbers);
            } while (accept(','));
            expect(']', "',' or ']'");
        } else {
            item(option, result.numbers);
        }
        return result;
    }

    void item(const bss_option &option, Vector &numbers) {
        const std::size_t start = skip_space();
        const double first = number(option);
        const double last =
            option.type == BSS_OPTION_INTEGERS && accept(':') ? number(option) : first;
        if (last < first) {
            fail(start, "a range must rise");
        }
        if (static_cast<double>(numbers.size()) + (last - first) >= max_list) {
            fail(start, "a list has at most ", max_list, " values");
        }
        for (Index k = 0; k <= static_cast<Index>(last - first); ++k) {
            numbers.push_back(first + static_cast<double>(k));
        }
    }

    double number(const bss_option &option) {
        const std::size_t start = skip_space();
        accept('+');
        double value = 0;
        const auto [end, error] = std::from_chars(source_.data() + at_, source_.end(), value);
        at_ = end - source_.data();
        if (error != std::errc() || option.type == BSS_OPTION_WORD || !std::isfinite(value) ||
            value < option.minimum || value > option.maximum ||
            (takes_integers(option) && value != std::trunc(value))) {
            fail(start, expectation(option));
        }
        return value;
    }

    std::string_view source_;
    std::size_t at_ = 0;
};

} // namespace

std::vector<Step> parse_descriptor(const char *descriptor, const char *fallback) {
    if (descriptor != nullptr && strnlen(descriptor, max_length + 1) > max_length) {
        throw Error(BSS_ERROR_PIPELINE, "a descriptor has at most ", max_length, " characters");
    }
    Parser parser(descriptor != nullptr ? descriptor : "");
    return (parser.at_end() ? Parser(fallback) : parser).pipeline();
}

std::vector<std::string_view> words_of(const bss_option &option) {
    std::vector<std::string_view> words;
    for (std::string_view rest = option.words != nullptr ? option.words : ""; !rest.empty();) {
        words.push_back(rest.substr(0, rest.find(' ')));
        rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
    }
    return words;
}

std::string alternatives(const std::vector<std::string_view> &names) {
    std::string list;
    for (std::size_t i = 0; i < names.size(); ++i) {
        list += text(i == 0 ? "" : i + 1 < names.size() ? ", " : " or ", names[i]);
    }
    return list;
}

} // namespace bss
