#pragma once

// `flockwire watch`, and what a protocol provides to join it.

#include <flockwire/core/result.hpp>
#include <flockwire/io/event_loop.hpp>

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

/// What a source is given. All of it outlives the source.
struct WatchContext {
  io::EventLoop& loop;
  const WatchOptions& options;
  /// The source publishes what it receives here, dated on io::now()'s clock.
  world::Gateway& gateway;
  /// Prints a line on standard error.
  std::function<void(std::string_view)> note;
  /// Ends the command with this failure.
  std::function<void(const Error&)> fail;
};

/// Publishes a protocol's live entities for as long as it exists.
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
