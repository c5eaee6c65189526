#include "cli/command.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <limits>

namespace flockwire::cli {
namespace {

constexpr std::string_view usage_prefix = "wrong usage: ";

template <class Number>
Result<> store_number(const std::string& text, Number& value) {
  const auto number = parse_number<Number>(trim(text));
  if (number) {
    value = *number;
    return {};
  }
  if constexpr (std::is_integral_v<Number>) {
    return Error{fmt::format("'{}' is not a whole number from {} to {}", printable(text),
                             std::numeric_limits<Number>::min(), std::numeric_limits<Number>::max())};
  }
  return Error{fmt::format("'{}' is not a number", printable(text))};
}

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

Option& Command::flag(std::string names, bool& value, std::string help) {
  Option& added = custom(std::move(names), "", std::move(help), [&value](const std::string& /*text*/) {
    value = true;
    return Result<>{};
  });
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

Result<> Command::store(const std::string& text, std::string& value) {
  value = text;
  return {};
}

Result<> Command::store(const std::string& text, double& value) {
  return store_number(text, value);
}

Result<> Command::store(const std::string& text, int& value) {
  return store_number(text, value);
}

Result<> Command::store(const std::string& text, std::uint16_t& value) {
  return store_number(text, value);
}

Result<> Command::store(const std::string& text, std::uint32_t& value) {
  return store_number(text, value);
}

Result<> Command::store(const std::string& text, std::uint64_t& value) {
  return store_number(text, value);
}

}  // namespace flockwire::cli
