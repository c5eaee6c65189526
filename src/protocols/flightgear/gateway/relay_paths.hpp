#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/flightgear/message.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace flockwire::server::fg {

/// The servers through which one remote pilot's messages come, where hubs form a ring. Each message is taken from the
/// path that brings it first, because the far side chooses the path for the full rate, and may choose another than we.
///
/// A second server may also speak for a namesake who starts from the same runway. So it counts as a path only once it
/// has brought the very same message as a path that is known.
class RelayPaths {
 public:
  enum class Arrival : std::uint8_t { first, copy, unrelated };

  /// A relay sends of each pilot at least every 2 s, so by now it has missed two turns.
  static constexpr std::chrono::milliseconds dead_path_silence{4500};

  /// Starts from the path by which the pilot is known, and its latest message.
  RelayPaths(const Endpoint& main, const flightgear::Motion& latest, Time now);

  /// Call it for each position message under the pilot's callsign. The main path is the pilot's origin.
  Arrival note(const Endpoint& from, bool by_main_path, const flightgear::Motion& motion, Time now);
  bool contains(const Endpoint& server) const;
  /// The path that should be the main one: it has beaten that with the same message, or gone on while that was silent.
  const Endpoint& best() const { return best_; }

 private:
  struct Heard {
    Endpoint from;
    double time_s = 0;
    Vec3 ecef_m{0};
    bool was_taken = false;
  };

  void add(const Endpoint& server);
  void remember(const Heard& heard);
  /// Learns from a message that two servers have brought. Returns it as it was taken from the other, if it was.
  const Heard* match(const Endpoint& from, const flightgear::Motion& motion);

  std::vector<Endpoint> paths_;
  Endpoint best_;
  Time main_heard_at_;
  /// A ring, which spans the difference in delay between paths: 3 s at 10 Hz.
  std::array<Heard, 32> recent_{};
  std::size_t remembered_ = 0;
  /// Messages with an earlier stamp may have been taken and forgotten.
  double remembered_from_s_;
};

}  // namespace flockwire::server::fg
