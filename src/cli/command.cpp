#include "cli/command.hpp"

namespace flockwire::cli {
namespace {

/// An Error is only a message, so this prefix is what marks one as wrong usage.
constexpr std::string_view usage_prefix = "wrong usage: ";

}  // namespace

Option& Option::required() {
  is_required = true;
  return *this;
}

Option& Option::one_of(std::vector<std::string> words) {
  choices = std::move(words);
  return *this;
}

Option& Option::between(double low, double high) {
  range = {low, high};
  return *this;
}

Error usage_error(const std::string& message) {
  return {std::string(usage_prefix) + message};
}

bool is_usage_error(const Error& error) {
  return error.message.starts_with(usage_prefix);
}

Command& Command::subcommand(std::string word, std::string what_it_does) {
  Command& added = subcommands.emplace_back();
  added.name = std::move(word);
  added.summary = std::move(what_it_does);
  return added;
}

Option& Command::flag(const std::string& names, bool& value, const std::string& help) {
  return flag(names, help, [&value] { value = true; });
}

Option& Command::flag(const std::string& names, const std::string& help, const std::function<void()>& on_given) {
  Option& added = callback<std::string>(names, "", help, [on_given](const std::string& /*text*/) { on_given(); });
  added.kind = Option::Kind::flag;
  return added;
}

Option& Command::custom(std::string names, std::string placeholder, std::string help,
                        std::function<Result<>(const std::string&)> take) {
  return options.emplace_back(Option{.names = std::move(names),
                                     .placeholder = std::move(placeholder),
                                     .help = std::move(help),
                                     .take = std::move(take)});
}

}  // namespace flockwire::cli
