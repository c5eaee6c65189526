#pragma once

// The server's settings, apart from the file format. Each part of the server reads its own keys, and a key that no
// part asked for is reported as a mistake.

#include "server/subnet.hpp"

#include <flockwire/core/time.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <variant>
#include <vector>

namespace flockwire::server {

/// One key of a file or one flag of the command line.
struct Setting {
  struct Item {
    std::string text;
    std::string where;
  };
  /// Stands for an empty table, so that a misspelt one is noticed.
  struct EmptyTable {};
  using Value = std::variant<EmptyTable, bool, std::int64_t, double, std::string, std::vector<Item>>;

  /// `section.key`, or `section.table.key`.
  std::string path;
  Value value;
  /// `FILE:LINE`, or the flag.
  std::string where;
  /// What a relative path in the value starts from; empty for the working directory.
  std::filesystem::path folder;
  /// The key as the user wrote it, if that is not `path`.
  std::string spelling;
};

class Config;

/// Reads the keys of one section, in any letter case. A key that is absent or wrong leaves `value` as it was, and
/// gives false. Mistakes are collected by the Config.
class Section {
 public:
  bool read(std::string_view key, bool& value);
  bool read(std::string_view key, std::string& value);
  bool read(std::string_view key, Address& value);
  /// Relative to the configuration file.
  bool read(std::string_view key, std::filesystem::path& value);
  /// These take a list, or one text.
  bool read(std::string_view key, std::vector<std::string>& value);
  bool read(std::string_view key, std::vector<Subnet>& value);
  bool read_each(std::string_view key, const std::function<Result<>(const std::string&)>& take);
  /// A table of texts under keys of the user's choice, added to those in `value`.
  bool read(std::string_view key, std::map<std::string, std::string>& value);

  /// An integer or floating-point number, from `low` to `high`.
  template <class Number>
  bool read(std::string_view key, Number& value, double low, double high) {
    const auto number = read_number(key, low, high, std::is_integral_v<Number>);
    if (number) value = static_cast<Number>(*number);
    return number.has_value();
  }
  bool read_seconds(std::string_view key, Duration& value, double low, double high);
  /// The place in `words` of the value, which may be in any letter case.
  std::optional<std::size_t> read_choice(std::string_view key, std::span<const std::string_view> words);

  /// Reports a mistake that only the caller can see, at that key's line.
  void fail(std::string_view key, std::string_view problem);

 private:
  friend class Config;
  Section(Config& config, std::string_view name) : config_(config), name_(name) {}
  const Setting* ask(std::string_view key);
  template <class T>
  const T* ask_for(std::string_view key, std::string_view expected);
  std::optional<double> read_number(std::string_view key, double low, double high, bool whole);

  Config& config_;
  std::string name_;
};

/// The settings of a server, whichever kind of file or flag they came from.
class Config {
 public:
  Section section(std::string_view name) { return {*this, name}; }

  /// Replaces an earlier setting of the same path.
  void set(Setting setting);
  void erase(std::string_view path);
  const Setting* find(std::string_view path) const;

  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Call it once every part has read its keys. It lists the mistakes, one to a line, and the keys that nobody asked
  /// for.
  Result<> check() const;

 private:
  friend class Section;
  void add_mistake(const Setting& setting, std::string_view where, std::string_view problem);
  bool is_known(const std::string& path, bool is_table) const;
  std::string describe_unknown(const Setting& setting) const;

  /// By path in lower case.
  std::map<std::string, Setting, std::less<>> settings_;
  std::set<std::string, std::less<>> asked_;
  std::set<std::string, std::less<>> free_tables_;
  std::vector<std::string> mistakes_;
  std::vector<std::string> warnings_;
};

/// These add a file's settings to `config`. `file` names it in messages.
Result<> parse_toml(std::string_view text, const std::filesystem::path& file, Config& config);
Result<> parse_fgms_conf(std::string_view text, const std::filesystem::path& file, Config& config);

}  // namespace flockwire::server
