#pragma once

// What an encrypted packet holds after its acknowledgements.

#include "base/reliability/sequence.hpp"

#include <flockwire/native/peer.hpp>

namespace flockwire::native {

using reliability::Serial;
using Sequence24 = reliability::Sequence<24>;

/// The last three have a channel in their low four bits.
enum class FrameType : std::uint8_t {
  ping = 0x01,
  pong = 0x02,
  path_challenge = 0x03,
  path_response = 0x04,
  close = 0x05,
  snapshot = 0x06,
  unreliable = 0x10,
  last_chunk = 0x20,
  chunk = 0x30,
};

/// The protocol's own reliable channel, after the user's.
inline constexpr std::uint8_t control_channel = Delivery::channels;
inline constexpr std::size_t channel_count = control_channel + 1;

inline constexpr std::size_t max_chunk_bytes = 1140;
/// How far a channel may run ahead of its oldest unacknowledged chunk.
inline constexpr Serial chunk_window = 2048;
inline constexpr std::size_t message_ceiling_bytes = 16 << 20;
/// A payload's type, on top of the limits that users see.
inline constexpr std::size_t max_payload_tag_bytes = 4;
inline constexpr std::size_t max_reason_bytes = 255;

}  // namespace flockwire::native
