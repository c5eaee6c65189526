#pragma once

#include "protocols/flightgear/presenter/present.hpp"
#include "server/config/server_settings.hpp"

namespace flockwire::server::fg {

struct BatchSettings {
  /// Fill messages with zeros under load, so that more of them can leave in one batch.
  bool padding = true;
  /// The longest that a message waits for others under load.
  Duration max_hold = std::chrono::milliseconds{4};
};

struct TrackerSettings {
  bool enabled = false;
  std::string host;
  std::uint16_t port = 8000;
  std::string fqdn;

  bool operator==(const TrackerSettings&) const = default;
};

/// The sections [flightgear] and [tracker]. docs/server.md explains each key.
struct Settings {
  ListenPort list_port;
  Duration expire = std::chrono::seconds{10};
  unsigned range_nm = 100;
  unsigned max_range_nm = 2000;

  /// Whether it forwards between relays.
  bool hub = false;
  /// `HOST:PORT`.
  std::vector<std::string> relays;
  std::vector<std::string> crossfeeds;
  SubnetSet whitelist;

  std::size_t max_pilots = 10'000;
  std::size_t max_pilots_per_address = 4096;
  double max_pilot_rate_hz = 250;
  double max_address_rate_hz = 50'000;
  bool probation = true;

  /// Zero sends everything in range at full rate.
  double distant_nm = 0;
  double distant_rate_hz = 2;

  /// What may be sent to one pilot, and to all together. Zero is no limit.
  double max_pilot_mbit_s = 0;
  double max_total_mbit_s = 0;

  presenter::Present present = presenter::Present::nobody;
  double nearby_m = presenter::usual_nearby_m;
  /// Whether pilots' links are measured by ICMP echo.
  bool icmp = false;
  /// Where pilots find their page; empty without one. No key sets it.
  std::string page_url;

  unsigned threads = 1;
  bool offload = true;
  BatchSettings batching;

  /// Visitors are the entities of other protocols.
  std::size_t max_visitors = 4096;
  std::string fallback_model = "Aircraft/c172p/Models/c172p.xml";
  bool demo = false;
  TrackerSettings tracker;
};

Settings read_settings(Config& config, const ServerSettings& server);

}  // namespace flockwire::server::fg
