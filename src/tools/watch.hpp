#pragma once

// `flockwire watch`, and what a protocol provides to join it: one file in sources/.

#include <flockwire/core/result.hpp>
#include <flockwire/io/event_loop.hpp>
#include <flockwire/world/entity.hpp>

#include <memory>
#include <string>

#include "tools/protocol.hpp"

namespace flockwire::tools {

struct WatchOptions {
  /// A native server's HOST[:PORT]; empty if none was named.
  std::string server;
  bool xpmp2 = false;
  /// For multicast; empty means every suitable one.
  std::string interface_name;
  /// XPMP2.prf or a folder; empty looks for it.
  std::string xpmp2_preferences;
  /// For a native server: its pinned key, a file with the shared secret, and a range of interest.
  std::optional<std::array<std::uint8_t, 32>> key;
  std::string secret_file;
  std::optional<double> range_m;
  std::optional<Vec3> centre_m;

  bool jsonl = false;
  /// Nothing means until interrupted.
  std::optional<Duration> duration;
};

/// One received update. What it refers to lives for the call.
struct WatchedUpdate {
  /// Unique among the source's entities.
  std::uint64_t key = 0;
  /// What users call it.
  std::string_view id;
  const world::Identity& identity;
  const Kinematics& state;
  /// On io::now()'s clock.
  Time sampled_at{};
  world::Controls controls;
  bool on_globe = true;
};

class WatchSink {
 public:
  virtual ~WatchSink() = default;
  virtual void update(const WatchedUpdate& update) = 0;
  virtual void remove(std::uint64_t key) = 0;
  /// A line for standard error.
  virtual void note(std::string_view text) = 0;
  /// Ends the command with this failure.
  virtual void fail(const Error& error) = 0;
};

/// Feeds a sink for as long as it lives.
class WatchSource {
 public:
  virtual ~WatchSource() = default;
  /// Called when the user's time is up. It fails if there never was anything to watch, such as a silent server.
  virtual Result<> finish() { return {}; }
};

/// `LAT,LON` or `X,Y,Z`.
Result<Vec3> parse_centre(std::string_view text);

/// Prints to standard output until interrupted.
Result<> watch(const WatchOptions& options, std::span<const Protocol> protocols);

}  // namespace flockwire::tools
