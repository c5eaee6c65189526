#pragma once

// A message or an input as a recording keeps it, in a datagram that needs no key. No server accepts it.
//
//     body:     varint from | varint to | u8 channel | i64 stamp | u8 1 and i64 tick for an input, or u8 0 | payload
//     payload:  text name of its type | varint size | text bytes

#include "protocols/native/fields.hpp"
#include "protocols/native/motion.hpp"

#include <flockwire/native/peer.hpp>

#include <optional>
#include <string>

namespace flockwire::native {

/// It names its type, so that a recording makes some sense without the template.
struct RecordedPayload {
  static constexpr std::size_t max_type_bytes = 100;
  /// A longer one is cut, since a record is one datagram.
  static constexpr std::size_t max_bytes = 1024;

  std::string type;
  std::uint32_t size = 0;
  std::string bytes;

  static RecordedPayload of(const Payload& payload) {
    return {std::string(payload.type != nullptr ? payload.type->name : ""),
            static_cast<std::uint32_t>(payload.bytes.size()), std::string(text_of(payload.bytes).substr(0, max_bytes))};
  }
  bool blank() const { return type.empty() && size == 0; }

  void fields(auto&& io, std::size_t limit = max_bytes) {
    io(Text{type, max_type_bytes}, Varint<std::uint32_t>{size}, Text{bytes, limit});
  }
};

struct MessageRoute {
  ClientId from{};
  ClientId to{};
  std::uint8_t channel = 0;
  /// Set for an input.
  std::optional<std::int64_t> tick{};
};

struct MessageRecord {
  MessageRoute route;
  /// When it was sent or received, on the server's clock.
  Duration stamp{};
  RecordedPayload payload;

  void fields(auto&& io) {
    std::int64_t stamp_us = to_stamp_us(stamp);
    bool is_input = route.tick.has_value();
    io(Varint<ClientId>{route.from}, Varint<ClientId>{route.to}, route.channel, stamp_us, is_input);
    stamp = from_stamp_us(stamp_us);
    if (is_input) io(route.tick ? *route.tick : route.tick.emplace());
    payload.fields(io);
  }
};

inline Bytes encode_message_record(const MessageRecord& record) {
  return make_datagram(DatagramKind::message_record, {}, {encode_fields(record, max_datagram_bytes)});
}

inline std::optional<MessageRecord> decode_message_record(ByteView datagram) {
  const auto envelope = open_envelope(datagram);
  const bool is_record =
      envelope && envelope->kind == DatagramKind::message_record && envelope->version == wire_version;
  return is_record ? decode_fields<MessageRecord>(envelope->body) : std::nullopt;
}

}  // namespace flockwire::native
