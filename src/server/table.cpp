#include "server/table.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace flockwire::server {
namespace {

std::string cell_text(const Table::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell); text != nullptr && !text->empty()) return printable(*text);
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return std::to_string(*count);
  if (const auto* real = std::get_if<double>(&cell)) return fmt::format("{}", *real);
  return "-";
}

nlohmann::ordered_json cell_json(const Table::Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return *count;
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  return nullptr;
}

}  // namespace

Table::Cell rounded(std::optional<double> value, int decimals) {
  if (!value || !std::isfinite(*value)) return {};
  const double scale = std::pow(10.0, decimals);
  // Adding zero turns a negative zero into a plain one.
  return std::round(*value * scale) / scale + 0.0;
}

std::string Table::to_text() const {
  std::vector<std::vector<std::string>> lines{columns};
  for (const auto& row : rows)
    std::transform(row.begin(), row.end(), std::back_inserter(lines.emplace_back()), cell_text);
  std::vector<std::size_t> widths(columns.size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i + 1 < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size() + 2);
  }
  std::string text;
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) text += fmt::format("{:<{}}", line[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string Table::to_jsonl() const {
  std::string text;
  for (const auto& row : rows) {
    nlohmann::ordered_json object;
    for (std::size_t i = 0; i < row.size(); ++i) object[columns[i]] = cell_json(row[i]);
    text += object.dump() + '\n';
  }
  return text;
}

}  // namespace flockwire::server
