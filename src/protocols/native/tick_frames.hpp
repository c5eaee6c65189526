#pragma once

// The body of a ticks frame, in each direction. Each is sent once and replaced by the next, never resent.
//
//     inputs:  signed first tick | signed confirmed tick less that | for each tick: u8 flags, text payload, view
//     report:  signed tick | u8 flags | signed newest input less the tick | signed tightest input less the tick,
//              signed microseconds to spare | varint entity, u16 mask, an f64 for each bit | signed teleport | text
//              state

#include <flockwire/native/peer.hpp>

#include <optional>
#include <vector>

namespace flockwire::native {

inline constexpr std::size_t max_input_bytes = 128;
/// Each input is repeated in this many frames, unless it is acknowledged sooner.
inline constexpr std::size_t max_inputs_in_frame = 12;

/// A client's latest inputs, for consecutive ticks.
struct InputsFrame {
  struct Entry {
    /// An encoded payload.
    Bytes payload;
    std::optional<View> view;
  };

  std::int64_t first_tick = 0;
  /// Of the newest report that the client has had. Any tick long past stands for none.
  std::int64_t confirmed_tick = 0;
  std::vector<Entry> entries;

  Bytes encode() const;
  static std::optional<InputsFrame> decode(ByteView body);
};

/// How early an input reached the server. Negative is late.
struct InputTiming {
  std::int64_t tick = 0;
  Duration spare{};
};

/// What the server tells a client after a tick.
struct ReportFrame {
  std::int64_t tick = 0;
  std::optional<std::int64_t> newest_input;
  /// The input with the least time to spare since the last report.
  std::optional<InputTiming> tightest;
  /// The client's character, or zero. Its state is not rounded, so that a replay from it ends where the server will.
  EntityId entity{};
  Kinematics state;
  std::optional<std::int64_t> teleported_us;
  /// An encoded payload, or empty for none. It is left out once the client is known to have it.
  std::optional<Bytes> private_state;

  Bytes encode() const;
  static std::optional<ReportFrame> decode(ByteView body);
};

}  // namespace flockwire::native
