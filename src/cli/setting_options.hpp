#pragma once

#include "base/core/text.hpp"
#include "cli/command.hpp"
#include "server/config/config.hpp"

namespace flockwire::cli {

/// An option that stands for a key of the server's configuration. `T` is the type of its value.
template <class T>
Option& add_setting_option(Command& command, const std::string& name, const std::string& placeholder, std::string path,
                           std::vector<server::Setting>& settings, const std::string& help) {
  return command.custom(name, placeholder, help,
                        [name, path = std::move(path), &settings](const std::string& text) -> Result<> {
                          server::Setting setting{.path = path, .value = text, .where = name, .spelling = name};
                          if constexpr (std::is_same_v<T, Address>) {
                            const auto address = Address::parse(text);
                            if (!address && !equal_ignoring_case(text, "localhost")) return address.error();
                          } else if constexpr (std::is_integral_v<T>) {
                            const auto number = parse_number<std::int64_t>(trim(text));
                            if (!number) return Error{"'" + printable(text) + "' is not a whole number"};
                            setting.value = *number;
                          }
                          settings.push_back(std::move(setting));
                          return {};
                        });
}

}  // namespace flockwire::cli
