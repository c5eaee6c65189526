#pragma once

// Finds and loads the configuration, applies the command line to it, and reads the section [server].

#include "server/config/config.hpp"
#include "server/log.hpp"
#include "tools/capture/recorder.hpp"

namespace flockwire::server {

/// The command line of `serve`.
struct ServeOptions {
  std::filesystem::path config_file;
  /// Looks for an fgms.conf where fgms does, if there is no `config_file`.
  bool find_fgms_conf = false;
  /// fgms's flags act from left to right, so the file overrides those that stand before it.
  std::vector<Setting> before_file;
  std::vector<Setting> after_file;

  // These concern one service each, and win over its section of the file.
  std::optional<std::uint16_t> native_port;
  std::optional<std::uint16_t> http_port;
  bool xpmp2 = false;
  bool demo = false;

  /// An empty path records nothing.
  capture::RecorderOptions record;
  /// Reads the configuration, and stops.
  bool check_only = false;
};

struct ListenPort {
  /// Zero is off.
  std::uint16_t number = 0;
  /// The operator named it. If a port that nobody asked for is taken, warn and go on without it.
  bool chosen = false;

  bool operator==(const ListenPort&) const = default;
};

/// The section [server], with the command line applied.
struct ServerSettings {
  /// A service's port: from its flag, else from `key`, else `offset` above the FlightGear port.
  ListenPort read_port(Section& section, std::string_view key, std::optional<std::uint16_t> flag, int offset) const;

  std::string name = "flockwire";
  Address bind;
  /// FlightGear's. Zero picks a free one, and turns off the ports that follow from it.
  std::uint16_t port = 5000;
  /// For bans and keys. It may not exist yet: io::replace_file() makes it.
  std::filesystem::path state_dir;
  /// Empty for the default.
  std::filesystem::path admin_socket;
  std::filesystem::path log_file;
  LogLevel log_level = LogLevel::info;
  bool daemon = false;
  std::vector<Subnet> blacklist;
  ServeOptions options;
};

/// Settles which file is meant, so that reloads read the same one.
void find_config_file(ServeOptions& options);
Result<Config> load_config(const ServeOptions& options);
ServerSettings read_server_settings(Config& config, const ServeOptions& options);

}  // namespace flockwire::server
