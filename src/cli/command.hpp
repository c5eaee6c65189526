#pragma once

#include "base/core/text.hpp"

#include <flockwire/core/time.hpp>

#include <fmt/core.h>

#include <functional>
#include <limits>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace flockwire::cli {

/// Reads text, a path, a number, or a Duration in seconds. An optional is set, and a vector gains an element.
template <class T>
Result<> parse_value(const std::string& text, T& value) {
  if constexpr (requires { value.has_value(); }) {
    return parse_value(text, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    return parse_value(text, value.emplace_back());
  } else if constexpr (std::is_integral_v<T>) {
    const auto number = parse_number<T>(trim(text));
    if (!number) {
      return Error{fmt::format("'{}' is not a whole number from {} to {}", printable(text),
                               std::numeric_limits<T>::min(), std::numeric_limits<T>::max())};
    }
    value = *number;
  } else if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Duration>) {
    const auto number = parse_number<double>(trim(text));
    if (!number) return Error{fmt::format("'{}' is not a number", printable(text))};
    if constexpr (std::is_same_v<T, double>) value = *number;
    if constexpr (std::is_same_v<T, Duration>) value = from_seconds(*number);
  } else {
    value = text;
  }
  return {};
}

/// One argument of a command.
struct Option {
  /// `repeated` is for a positional argument that takes all the words that are left.
  enum class Kind : std::uint8_t { flag, single, repeated };

  Option& required();
  Option& one_of(std::vector<std::string> words);
  Option& between(double low, double high);

  /// `--port`, `-p,--port`, or a bare name for a positional argument.
  std::string names;
  /// What stands for the value in the help, such as FILE.
  std::string placeholder;
  std::string help;
  Kind kind = Kind::single;
  /// Stores one value, or says what is wrong with it, which counts as wrong usage.
  std::function<Result<>(const std::string&)> take;
  bool is_required = false;
  std::vector<std::string> choices;
  std::optional<std::pair<double, double>> range;
};

/// Returned by an action for a mistake that parsing alone cannot see; the exit status is then 2.
Error usage_error(const std::string& message);
bool is_usage_error(const Error& error);

/// Describes a command as plain data, from which come its parser, its help, the manual page and shell completion.
struct Command {
  Command& subcommand(std::string word, std::string what_it_does);

  /// Storage for the values of options, which lives as long as the command.
  template <class Arguments>
  Arguments& arguments() {
    auto made = std::make_shared<Arguments>();
    storage.push_back(made);
    return *made;
  }

  Option& flag(const std::string& names, bool& value, const std::string& help);
  Option& flag(const std::string& names, const std::string& help, const std::function<void()>& on_given);
  /// For anything that parse_value() reads. Options are taken in the order typed, and any may be repeated.
  template <class T>
  Option& option(const std::string& names, const std::string& placeholder, T& value, const std::string& help) {
    Option& added =
        custom(names, placeholder, help, [&value](const std::string& text) { return parse_value(text, value); });
    added.kind = std::is_same_v<T, std::vector<std::string>> ? Option::Kind::repeated : Option::Kind::single;
    return added;
  }
  /// Reads a `T`, and passes it to `use`.
  template <class T, class Use>
  Option& callback(const std::string& names, const std::string& placeholder, const std::string& help, Use use) {
    return custom(names, placeholder, help, [use](const std::string& text) {
      T value{};
      Result<> parsed = parse_value(text, value);
      if (parsed) use(value);
      return parsed;
    });
  }

  /// For a value with a syntax of its own.
  Option& custom(std::string names, std::string placeholder, std::string help,
                 std::function<Result<>(const std::string&)> take);

  std::string name;
  std::string summary;
  /// Whole command lines, each starting `flockwire`. Every command has at least one.
  std::vector<std::string> examples;
  /// A failure is printed, and the exit status is 1. Leave its message empty if the reason has been printed already.
  std::function<Result<>()> action;
  /// Others depend on its traffic, so it must not wait for its terminal.
  bool is_live = false;
  std::list<Option> options;
  std::list<Command> subcommands;
  std::vector<std::shared_ptr<void>> storage;
};

/// Parses the command line, runs the chosen action and returns the exit status.
int run(const Command& program, int argc, const char* const* argv);

/// `flockwire` with every subcommand.
Command make_program();

}  // namespace flockwire::cli
