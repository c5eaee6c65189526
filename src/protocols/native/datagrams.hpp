#pragma once

// The outside of every datagram, which can be read without keys. docs/native-wire.md has the details.
//
//     encrypted packet:  'f' | u32 connection id | u24 packet number | ciphertext | 16-byte tag
//     envelope:          "FLKW" | u8 kind | u8 version | 8-byte token | body

#include "protocols/native/codes.hpp"
#include "protocols/native/crypto.hpp"

namespace flockwire::native {

inline constexpr std::size_t max_datagram_bytes = 1200;
/// For a path that drops the largest. It is about the least that holds the longest record or unreliable message.
inline constexpr std::size_t reduced_datagram_bytes = 1100;
inline constexpr std::uint8_t wire_version = 1;

inline constexpr std::uint8_t packet_marker = 'f';
inline constexpr std::size_t packet_header_bytes = 8;
inline constexpr std::size_t max_plaintext_bytes = max_datagram_bytes - packet_header_bytes - tag_bytes;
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

/// An envelope holds every datagram that is not an encrypted packet. Its token pairs an answer with its request.
enum class DatagramKind : std::uint8_t {
  hello = 1,
  challenge,
  welcome,
  confirm,
  refusal,
  search,
  offer,
  record,
  message_record
};
using Token = std::array<std::uint8_t, 8>;
/// See reset.hpp.
using ResetToken = std::array<std::uint8_t, 16>;

inline constexpr std::string_view envelope_magic = "FLKW";
inline constexpr std::size_t envelope_bytes = 14;
/// A hello or a search is padded to this size, and no answer is longer, so a forged source address amplifies nothing.
inline constexpr std::size_t request_bytes = 160;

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
  if (!in.ok() || envelope.kind < DatagramKind::hello || envelope.kind > DatagramKind::message_record)
    return std::nullopt;
  return envelope;
}

inline void put_envelope(wire::ByteWriter& out, DatagramKind kind, const Token& token) {
  out.bytes(bytes_of(envelope_magic));
  out.be(kind);
  out.u8(wire_version);
  out.bytes(token);
}

/// An envelope around `parts`, padded with zeros to `min_bytes`.
inline Bytes make_datagram(DatagramKind kind, const Token& token, std::initializer_list<ByteView> parts,
                           std::size_t min_bytes = 0) {
  return make_bytes(max_datagram_bytes, [&](wire::ByteWriter& out) {
    put_envelope(out, kind, token);
    for (const ByteView part : parts) out.bytes(part);
    if (out.size() < min_bytes) out.zeros(min_bytes - out.size());
  });
}

/// Counts a datagram or a change that is being dropped, under one of the reasons in Counters.
inline void count_drop(std::uint64_t& reason) {
  ++reason;
}

}  // namespace flockwire::native
