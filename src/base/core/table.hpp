#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace flockwire {

/// Rows under a heading, for a terminal. Columns fit what they hold, numbers stand to the right, and text is made
/// printable.
struct Table {
  struct Decimal {
    double value = 0;
    int places = 0;
  };
  /// The first stands for a value that is not known.
  using Cell = std::variant<std::monostate, std::string, std::uint64_t, Decimal>;

  std::vector<std::string> to_lines() const;
  /// The same, each ended by a line feed.
  std::string to_text() const;

  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

/// A number rounded to `places` after the point, or an unknown value.
Table::Cell rounded(std::optional<double> value, int places);

}  // namespace flockwire
