#pragma once

#include <flockwire/core/result.hpp>

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace flockwire::cli {

/// One argument of a command.
struct Option {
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

  Option& flag(std::string names, bool& value, std::string help);
  /// For strings, doubles and integers, bare or optional, and for a vector of strings. Options are taken in the order
  /// typed.
  template <class T>
  Option& option(const std::string& names, const std::string& placeholder, T& value, const std::string& help) {
    Option& added = custom(names, placeholder, help, [&value](const std::string& text) { return store(text, value); });
    added.kind = std::is_same_v<T, std::vector<std::string>> ? Option::Kind::repeated : Option::Kind::single;
    return added;
  }
  Option& custom(std::string names, std::string placeholder, std::string help,
                 std::function<Result<>(const std::string&)> take);

  std::string name;
  std::string summary;
  /// Whole command lines, each starting `flockwire`. Every command has at least one.
  std::vector<std::string> examples;
  /// A failure is printed, and the exit status is 1. Leave its message empty if the reason has been printed already.
  std::function<Result<>()> action;
  std::list<Option> options;
  std::list<Command> subcommands;
  std::vector<std::shared_ptr<void>> storage;

 private:
  static Result<> store(const std::string& text, std::string& value);
  static Result<> store(const std::string& text, double& value);
  static Result<> store(const std::string& text, int& value);
  static Result<> store(const std::string& text, std::uint16_t& value);
  static Result<> store(const std::string& text, std::uint32_t& value);
  static Result<> store(const std::string& text, std::uint64_t& value);
  template <class T>
  static Result<> store(const std::string& text, std::optional<T>& value) {
    return store(text, value.emplace());
  }
  template <class T>
  static Result<> store(const std::string& text, std::vector<T>& values) {
    return store(text, values.emplace_back());
  }
};

/// Parses the command line, runs the chosen action and returns the exit status.
int run(const Command& program, int argc, const char* const* argv);

/// `flockwire` with every subcommand.
Command make_program();

}  // namespace flockwire::cli
