#pragma once

#include "cli/command.hpp"
#include "server/config/config.hpp"

namespace flockwire::cli {

/// An option that stands for a key of the server's configuration. `T` is the type of its value:
/// std::string, int or Address.
template <class T>
Option& add_setting_option(Command& command, const std::string& name, const std::string& placeholder,
                           const std::string& path, std::vector<server::Setting>& settings, const std::string& help) {
  return command.custom(name, placeholder, help, [=, &settings](const std::string& text) -> Result<> {
    server::Setting& setting =
        settings.emplace_back(server::Setting{.path = path, .value = text, .where = name, .spelling = name});
    if constexpr (std::is_same_v<T, Address>) {
      const auto address = Address::parse(text);
      if (!address && !equal_ignoring_case(text, "localhost")) return address.error();
    }
    return std::is_integral_v<T> ? parse_value(text, setting.value.emplace<std::int64_t>()) : Result<>{};
  });
}

}  // namespace flockwire::cli
