#include "base/core/table.hpp"

#include "base/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace flockwire {
namespace {

std::string cell_text(const Table::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell); text != nullptr && !text->empty()) return printable(*text);
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return std::to_string(*count);
  if (const auto* real = std::get_if<Table::Decimal>(&cell)) return fmt::format("{:.{}f}", real->value, real->places);
  return "-";
}

}  // namespace

Table::Cell rounded(std::optional<double> value, int places) {
  if (!value || !std::isfinite(*value)) return {};
  const double scale = std::pow(10.0, places);
  // Adding zero turns a negative zero into a plain one.
  return Table::Decimal{std::round(*value * scale) / scale + 0.0, places};
}

std::vector<std::string> Table::to_lines() const {
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::vector<std::string> texts{columns[column]};
    std::size_t width = texts.front().size();
    bool has_numbers = false;
    for (const std::vector<Cell>& row : rows) {
      width = std::max(width, texts.emplace_back(cell_text(row[column])).size());
      has_numbers |= std::holds_alternative<std::uint64_t>(row[column]) || std::holds_alternative<Decimal>(row[column]);
    }
    const bool is_last = column + 1 == columns.size();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string padding(width - texts[i].size(), ' ');
      lines[i] += (has_numbers ? padding : "") + texts[i] + (is_last ? "" : (has_numbers ? "" : padding) + "  ");
    }
  }
  return lines;
}

std::string Table::to_text() const {
  return fmt::format("{}\n", fmt::join(to_lines(), "\n"));
}

}  // namespace flockwire
