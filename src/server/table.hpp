#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace flockwire::server {

/// Rows for a terminal or a script. Text is made printable in either form.
struct Table {
  /// The first stands for a value that is not known.
  using Cell = std::variant<std::monostate, std::string, std::uint64_t, double>;

  /// Aligned columns under a heading.
  std::string to_text() const;
  /// One object for each row.
  std::string to_jsonl() const;

  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// A number rounded to `decimals`, or an unknown value.
Table::Cell rounded(std::optional<double> value, int decimals);

}  // namespace flockwire::server
