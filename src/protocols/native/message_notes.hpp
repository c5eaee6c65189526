#pragma once

// What an extended connection may put before the payload of a user's message, and how a view is written.
//
//     notes:  varint 2097151, which is no payload's type | u8 flags | varint entity to wait for | view
//     view:   signed stamp in microseconds | signed next packet | varint missing packets

#include "protocols/native/codes.hpp"
#include "protocols/native/motion.hpp"

#include <flockwire/native/peer.hpp>

#include <optional>

namespace flockwire::native {

/// A view says of this many packets whether they had arrived. Any before them had, if they ever did.
inline constexpr std::int64_t packets_in_view = 16;

/// The numbers go as differences from `base`, which is the last view of the same frame.
inline void put_view(wire::ByteWriter& out, const View& view, const View& base = {}) {
  put_signed(out, to_stamp_us(view.stamp) - to_stamp_us(base.stamp));
  put_signed(out, std::clamp<std::int64_t>(view.next_packet, 0, max_signed / 2) - base.next_packet);
  put_varint(out, view.missing_packets);
}

inline View get_view(wire::ByteReader& in, const View& base = {}) {
  return {.stamp = from_stamp_us(to_stamp_us(base.stamp) + get_signed(in)),
          .next_packet = std::clamp<std::int64_t>(base.next_packet + get_signed(in), 0, max_signed / 2),
          .missing_packets = static_cast<std::uint16_t>(get_varint(in, UINT16_MAX))};
}

/// A user's message as it arrives.
struct NotedMessage {
  static constexpr std::uint64_t marker = (1 << 21) - 1;
  static constexpr std::size_t max_notes_bytes = 36;
  static constexpr std::uint8_t waits_flag = 1;
  static constexpr std::uint8_t view_flag = 2;

  ByteView payload;
  EntityId wait_for{};
  std::optional<View> view{};

  Bytes encode() const {
    return make_bytes(max_notes_bytes + payload.size(), [&](wire::ByteWriter& out) {
      put_varint(out, marker);
      out.u8(static_cast<std::uint8_t>((wait_for != EntityId{} ? waits_flag : 0) | (view ? view_flag : 0)));
      if (wait_for != EntityId{}) put_varint(out, static_cast<std::uint64_t>(wait_for));
      if (view) put_view(out, *view);
      out.bytes(payload);
    });
  }

  /// Nothing if the notes are damaged.
  static std::optional<NotedMessage> decode(ByteView message) {
    wire::ByteReader in(message);
    if (get_varint(in) != marker) return NotedMessage{message};
    NotedMessage noted;
    const std::uint8_t flags = in.u8();
    if ((flags & waits_flag) != 0) noted.wait_for = EntityId{get_varint(in)};
    if ((flags & view_flag) != 0) noted.view = get_view(in);
    noted.payload = in.rest();
    return in.ok() ? std::optional(noted) : std::nullopt;
  }
};

}  // namespace flockwire::native
