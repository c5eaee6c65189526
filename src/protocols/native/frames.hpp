#pragma once

// The plaintext of an encrypted packet: acknowledgements (see acks.hpp), and then frames to its end.
//
//     ping            0x01 | 8 bytes
//     pong            0x02 | those 8 bytes | i64 time | varint microseconds since the ping arrived
//     path challenge  0x03 | 8 random bytes
//     path response   0x04 | those 8 bytes
//     close           0x05 | text reason | u8 code, if extended
//     snapshot        0x06 | the rest of the packet (see record_shape.hpp)
//     ticks           0x07 | text (see tick_frames.hpp), if extended
//     unreliable      0x10 + channel | text
//     chunk           0x30 + channel, or 0x20 + channel for a message's last | u24 serial | text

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
  ticks = 0x07,
  unreliable = 0x10,
  last_chunk = 0x20,
  chunk = 0x30,
};

inline constexpr std::uint8_t frame_channel_mask = 0x0f;

/// What became of a frame. A packet is acknowledged only if all its frames were accepted.
enum class FrameResult : std::uint8_t { accepted, declined, malformed };

/// The protocol's own reliable channel, after the user's.
inline constexpr std::uint8_t control_channel = Delivery::channels;
inline constexpr std::size_t channel_count = control_channel + 1;

inline constexpr std::size_t ping_frame_bytes = 9;
inline constexpr std::size_t max_chunk_bytes = 1140;
/// A chunk cannot be cut again once it has its serial, so we cut them all to fit a datagram of the reduced size.
inline constexpr std::size_t sent_chunk_bytes = 1050;
/// How far a channel may run ahead of its oldest unacknowledged chunk.
inline constexpr Serial chunk_window = 2048;
inline constexpr std::size_t message_ceiling_bytes = 16 << 20;
/// A payload's type, on top of the limits that users see.
inline constexpr std::size_t max_payload_tag_bytes = 4;
inline constexpr std::size_t max_reason_bytes = 255;

}  // namespace flockwire::native
