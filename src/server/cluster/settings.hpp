#pragma once

#include "server/config/config.hpp"

namespace flockwire::server::cluster {

/// One NATS server, from `nats://[USER:PASSWORD@]HOST[:PORT]`, `nats://TOKEN@HOST`, or the same with `tls://`.
struct NatsUrl {
  /// No error repeats the text, which may hold a password.
  static Result<NatsUrl> parse(std::string_view text);
  bool operator==(const NatsUrl&) const = default;

  /// Without the credentials, so it may be shown.
  std::string address;
  bool tls = false;
  /// A user with no password is a token.
  std::string user;
  std::optional<std::string> password;
};

/// The section [cluster].
struct Settings {
  bool operator==(const Settings&) const = default;

  /// Servers of one NATS system, which are tried in turn. Empty for a server by itself.
  std::vector<NatsUrl> urls;
  std::filesystem::path credentials_file;
  std::filesystem::path ca_file;
  std::filesystem::path cert_file;
  std::filesystem::path key_file;
  /// Of the key-value buckets, if this server is the one that makes them.
  int replicas = 1;
};

Settings read_settings(Config& config);

}  // namespace flockwire::server::cluster
