#pragma once

#include "server/service.hpp"

#include <flockwire/native/server.hpp>

namespace flockwire::server {

/// Those that take effect at start-up only.
struct NativeStartSettings {
  ListenPort port;
  /// Empty for native.key in the state folder.
  std::filesystem::path key_file;
  std::string secret;
  bool announce = true;
  double rate_hz = 20;
  std::uint32_t max_clients = 256;
  std::uint32_t max_clients_per_address = 32;

  bool operator==(const NativeStartSettings&) const = default;
};

/// The section [native].
struct NativeSettings {
  bool may_publish(const native::ClientInfo& client) const;

  NativeStartSettings start;

  // These apply to those who join after a reload. The right to publish is also taken from those who have lost it.
  bool publish = false;
  std::vector<Subnet> publisher_subnets;
  std::vector<native::Key> publisher_keys;
  std::uint32_t max_entities_per_client = 16;
  double bytes_per_s = 512'000;
};

NativeSettings read_native_settings(Config& config, const ServerSettings& server);

}  // namespace flockwire::server
