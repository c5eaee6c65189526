#pragma once

// The outside of every datagram: what can be read without keys.

#include "protocols/native/codes.hpp"
#include "protocols/native/crypto.hpp"

namespace flockwire::native {

inline constexpr std::size_t max_datagram_bytes = 1200;
inline constexpr std::uint8_t wire_version = 1;

// An encrypted packet: this byte, the connection's id, the low 24 bits of the packet's number.
inline constexpr std::uint8_t packet_marker = 'f';
inline constexpr std::size_t packet_header_bytes = 8;
inline constexpr std::size_t max_packet_text_bytes = max_datagram_bytes - packet_header_bytes - tag_bytes;
using ConnectionId = std::uint32_t;

/// Nothing unless it could be an encrypted packet.
inline std::optional<ConnectionId> packet_connection(ByteView datagram) {
  const bool fits = datagram.size() >= packet_header_bytes + tag_bytes && datagram.size() <= max_datagram_bytes;
  if (!fits || datagram[0] != packet_marker) return std::nullopt;
  return wire::load<ConnectionId, std::endian::big>(&datagram[1]);
}

inline void put_u24(wire::ByteWriter& out, std::uint32_t value) {
  out.u8(static_cast<std::uint8_t>(value >> 16));
  out.be(static_cast<std::uint16_t>(value));
}

inline std::uint32_t get_u24(wire::ByteReader& in) {
  const std::uint32_t high = in.u8();
  return high << 16 | in.be<std::uint16_t>();
}

/// Every other datagram starts with "FLKW", its kind, the version and a token that pairs answers with questions.
enum class DatagramKind : std::uint8_t { hello = 1, challenge, welcome, confirm, refusal, search, offer, record };
using Token = std::array<std::uint8_t, 8>;

inline constexpr std::string_view envelope_magic = "FLKW";
inline constexpr std::size_t envelope_bytes = 14;
/// A stranger's question is padded to this, and no answer to one is longer.
inline constexpr std::size_t question_bytes = 160;

struct Envelope {
  DatagramKind kind{};
  std::uint8_t version = wire_version;
  Token token{};
  ByteView body;
};

inline std::optional<Envelope> open_envelope(ByteView datagram) {
  wire::ByteReader in(datagram);
  if (datagram.size() > max_datagram_bytes || text_of(in.bytes(4)) != envelope_magic) return std::nullopt;
  const Envelope envelope{in.be<DatagramKind>(), in.u8(), get_array<8>(in), in.rest()};
  if (!in.ok() || envelope.kind < DatagramKind::hello || envelope.kind > DatagramKind::record) return std::nullopt;
  return envelope;
}

inline void put_envelope(wire::ByteWriter& out, DatagramKind kind, const Token& token) {
  out.bytes(bytes_of(envelope_magic));
  out.be(kind);
  out.u8(wire_version);
  out.bytes(token);
}

}  // namespace flockwire::native
