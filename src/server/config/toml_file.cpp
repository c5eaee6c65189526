// Reads a TOML configuration into a Config. toml++ is slow to compile, so only this file includes it.

#include "base/core/text.hpp"
#include "server/config/config.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

namespace flockwire::server {
namespace {

constexpr int max_toml_depth = 4;
/// toml++ recurses once for each part of a dotted key.
constexpr std::size_t max_toml_line = 4096;

class TomlFlattener {
 public:
  TomlFlattener(const std::filesystem::path& file, Config& config) : file_(file), config_(config) {}

  Result<> add_table(const toml::table& table, const std::string& prefix, int depth) {
    for (const auto& [key, node] : table) {
      const std::string path = prefix + std::string(key.str());
      const toml::table* inner = node.as_table();
      if (inner != nullptr && depth == max_toml_depth) return mistake(node, path, "tables are nested too deeply");
      auto added = inner != nullptr && !inner->empty() ? add_table(*inner, path + '.', depth + 1) : add(node, path);
      if (!added) return added;
    }
    return {};
  }

 private:
  Result<> add(const toml::node& node, const std::string& path) {
    if (!seen_.insert(to_lower(path)).second) return mistake(node, path, "is set twice");
    Setting setting{.path = path, .where = where(node), .folder = file_.parent_path()};
    if (const auto* list = node.as_array()) {
      auto& items = setting.value.emplace<std::vector<Setting::Item>>();
      for (const toml::node& item : *list) {
        if (!item.is_string()) return mistake(item, path, "a list may hold only text in quotes");
        items.push_back({item.as_string()->get(), where(item)});
      }
    } else if (node.is_boolean()) {
      setting.value = node.as_boolean()->get();
    } else if (node.is_integer()) {
      setting.value = node.as_integer()->get();
    } else if (node.is_floating_point()) {
      setting.value = node.as_floating_point()->get();
    } else if (node.is_string()) {
      setting.value = node.as_string()->get();
    } else if (!node.is_table()) {
      return mistake(node, path, "no setting takes a date or time");
    }
    config_.set(std::move(setting));
    return {};
  }

  std::string where(const toml::node& node) const {
    return fmt::format("{}:{}", file_.string(), node.source().begin.line);
  }

  Error mistake(const toml::node& node, std::string_view path, std::string_view problem) const {
    return {fmt::format("{}: {}: {}", where(node), printable(path), problem)};
  }

  const std::filesystem::path& file_;
  Config& config_;
  std::set<std::string> seen_;
};

}  // namespace

Result<> parse_toml(std::string_view text, const std::filesystem::path& file, Config& config) {
  std::size_t number = 0;
  const auto lines = split(text, '\n');
  for (const std::string_view line : lines) {
    ++number;
    if (line.size() <= max_toml_line) continue;
    return Error{fmt::format("{}:{}: the line is longer than {} bytes; a list may take several lines", file.string(),
                             number, max_toml_line)};
  }
  try {
    return TomlFlattener(file, config).add_table(toml::parse(text), "", 1);
  } catch (const toml::parse_error& error) {
    // TOML forbids such a space outside quotes, and inside them it may be meant, so the file is not changed.
    const std::size_t line = error.source().begin.line;
    const bool has_odd_space =
        line > 0 && line <= lines.size() && with_plain_spaces(lines[line - 1]) != lines[line - 1];
    return Error{
        fmt::format("{}:{}: {}{}", file.string(), line, printable(error.description()),
                    has_odd_space ? "; the line has a no-break or other special space: type a plain one" : "")};
  }
}

}  // namespace flockwire::server
