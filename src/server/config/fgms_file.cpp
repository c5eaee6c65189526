// Translates an fgms.conf into the settings that our own file would give.

#include "base/core/text.hpp"
#include "server/config/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace flockwire::server {
namespace {

/// How fgms reads a value. `text` may hold a `#`, which elsewhere starts a comment. `only_true` takes "on" as false.
/// `console` marks the keys of its telnet console, which are ignored.
enum class FgmsValue : std::uint8_t { text, word, number, on_off, only_true, subnet, host, port, console };

struct FgmsKey {
  std::string_view name;
  FgmsValue kind;
  std::string_view path;
};

constexpr auto fgms_keys = std::to_array<FgmsKey>({
    {"server.name", FgmsValue::text, "server.name"},
    {"server.FQDN", FgmsValue::word, "tracker.fqdn"},
    {"server.address", FgmsValue::word, "server.bind"},
    {"server.port", FgmsValue::number, "server.port"},
    {"server.telnet_port", FgmsValue::number, "flightgear.list_port"},
    {"server.admin_port", FgmsValue::console, ""},
    {"server.admin_user", FgmsValue::console, ""},
    {"server.admin_pass", FgmsValue::console, ""},
    {"server.admin_enable", FgmsValue::console, ""},
    {"server.admin_cli", FgmsValue::console, ""},
    {"server.daemon", FgmsValue::on_off, "server.daemon"},
    {"server.playerexpires", FgmsValue::number, "flightgear.expire_s"},
    {"server.out_of_reach", FgmsValue::number, "flightgear.range_nm"},
    {"server.max_radar_range", FgmsValue::number, "flightgear.max_range_nm"},
    {"server.logfile", FgmsValue::text, "server.log_file"},
    {"server.is_hub", FgmsValue::only_true, "flightgear.hub"},
    {"server.tracked", FgmsValue::only_true, "tracker.enabled"},
    {"server.tracking_server", FgmsValue::word, "tracker.host"},
    {"server.tracking_port", FgmsValue::number, "tracker.port"},
    {"relay.host", FgmsValue::host, "flightgear.relays"},
    {"relay.port", FgmsValue::port, "flightgear.relays"},
    {"crossfeed.host", FgmsValue::host, "flightgear.crossfeeds"},
    {"crossfeed.port", FgmsValue::port, "flightgear.crossfeeds"},
    {"whitelist", FgmsValue::subnet, "flightgear.whitelist"},
    {"blacklist", FgmsValue::subnet, "server.blacklist"},
});

class FgmsTranslator {
 public:
  explicit FgmsTranslator(Config& config) : config_(config) {}

  Result<> add_line(std::string_view line, const std::string& where) {
    const std::size_t equals = line.find('=');
    const std::string_view name = trim(line.substr(0, equals));
    const auto* const key = std::find_if(fgms_keys.begin(), fgms_keys.end(),
                                         [&](const FgmsKey& known) { return equal_ignoring_case(known.name, name); });
    if (equals == std::string_view::npos) {
      warn(where, "ignoring a line that is not 'key = value'");
    } else if (key == fgms_keys.end()) {
      std::vector<std::string_view> names(fgms_keys.size());
      std::transform(fgms_keys.begin(), fgms_keys.end(), names.begin(), std::mem_fn(&FgmsKey::name));
      warn(where, fmt::format("ignoring the unknown key '{}'; the nearest valid key is '{}'", name.substr(0, 100),
                              nearest_word(name, names)));
    } else {
      understood_ = true;
      std::string_view value = trim(line.substr(equals + 1));
      if (key->kind != FgmsValue::text) value = trim(value.substr(0, value.find('#')));
      if (!value.empty()) return add(*key, std::string(value), where);
    }
    return {};
  }

  /// False if the file has content, yet nothing of it was understood.
  bool finish() {
    for (const auto& [path, peer] : partial_peers_) {
      if (!peer.host.empty() || !peer.port.empty()) warn(peer.where, "ignoring a host or port that has no partner");
    }
    // As in fgms, choosing the port undoes an earlier flag's choice of the list port.
    if (settings_.contains("server.port")) config_.erase("flightgear.list_port");
    for (auto& entry : settings_) config_.set(std::move(entry.second));
    return understood_ || warnings_ == 0;
  }

 private:
  /// fgms names a relay or crossfeed on two lines, one for the host and one for the port.
  struct PartialPeer {
    std::string host;
    std::string port;
    std::string where;
  };

  Result<> add(const FgmsKey& key, const std::string& value, const std::string& where) {
    const std::string word = to_lower(value);
    const auto wrong = [&](std::string_view expected) {
      return Error{fmt::format("{}: {}: '{}' is not {}", where, key.name, printable(value), expected)};
    };
    switch (key.kind) {
      case FgmsValue::text:
      case FgmsValue::word:
        set(key, value, where);
        break;
      case FgmsValue::number:
        if (!parse_number<std::int64_t>(value)) return wrong("a whole number");
        set(key, *parse_number<std::int64_t>(value), where);
        break;
      case FgmsValue::on_off:
      case FgmsValue::only_true: {
        const bool on = word == "true" || (word == "on" && key.kind == FgmsValue::on_off);
        if (!on && word != "false" && word != "off") warn(where, fmt::format("taking '{}' as false", value));
        set(key, on, where);
        break;
      }
      case FgmsValue::subnet:
        append(key, value, where);
        break;
      case FgmsValue::host:
      case FgmsValue::port:
        add_host_or_port(key, value, where);
        break;
      case FgmsValue::console:
        if (key.name == "server.admin_user") warn(where, "there is no telnet console; use 'flockwire admin'");
        break;
    }
    return {};
  }

  void add_host_or_port(const FgmsKey& key, const std::string& value, const std::string& where) {
    PartialPeer& peer = partial_peers_[key.path];
    std::string& part = key.kind == FgmsValue::host ? peer.host : peer.port;
    if (!part.empty()) warn(peer.where, "ignoring a host or port that has no partner");
    part = value;
    peer.where = where;
    if (peer.host.empty() || peer.port.empty()) return;
    const bool bare_v6 = peer.host.find(':') != std::string::npos && !peer.host.starts_with('[');
    append(key, (bare_v6 ? '[' + peer.host + ']' : peer.host) + ':' + peer.port, where);
    peer = {};
  }

  /// The first occurrence wins.
  Setting& set(const FgmsKey& key, Setting::Value value, const std::string& where) {
    Setting setting{std::string(key.path), std::move(value), where, {}, std::string(key.name)};
    return settings_.try_emplace(key.path, std::move(setting)).first->second;
  }

  void append(const FgmsKey& key, std::string text, const std::string& where) {
    using Items = std::vector<Setting::Item>;
    std::get<Items>(set(key, Items{}, where).value).push_back({std::move(text), where});
  }

  void warn(const std::string& where, std::string_view problem) {
    constexpr std::size_t max_warnings = 20;
    if (++warnings_ <= max_warnings) config_.warn(fmt::format("{}: {}", where, problem));
  }

  Config& config_;
  std::map<std::string_view, Setting> settings_;
  std::map<std::string_view, PartialPeer> partial_peers_;
  std::size_t warnings_ = 0;
  bool understood_ = false;
};

}  // namespace

Result<> parse_fgms_conf(std::string_view text, const std::filesystem::path& file, Config& config) {
  FgmsTranslator translator(config);
  std::size_t number = 0;
  const std::string plain = with_plain_spaces(text);
  for (const std::string_view raw : split(plain, '\n')) {
    const std::string_view line = trim(raw);
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    if (auto added = translator.add_line(line, fmt::format("{}:{}", file.string(), number)); !added) return added;
  }
  if (translator.finish()) return {};
  return Error{file.string() + " is no configuration: it has neither a TOML [section] nor any key of fgms.conf"};
}

}  // namespace flockwire::server
