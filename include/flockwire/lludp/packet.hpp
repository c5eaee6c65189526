#pragma once

// Reads and writes single LLUDP datagrams, without a circuit or a template.

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/result.hpp>
#include <flockwire/schema/template.hpp>

#include <array>

namespace flockwire::lludp {

/// The largest datagram that is read or written, both as sent and with its zeros expanded.
inline constexpr std::size_t max_packet_bytes = 8192;
/// The largest datagram that a circuit sends, and the body that always fits one. Give the latter to Builder::split.
inline constexpr std::size_t max_send_bytes = 1200;
inline constexpr std::size_t max_send_body_bytes = max_send_bytes - 10;

/// One datagram, with its zeros expanded. It borrows all its bytes.
struct Packet {
  std::uint32_t sequence = 0;
  bool zerocoded = false;
  bool reliable = false;
  bool resent = false;
  /// schema::Message::wire_id.
  std::uint32_t wire_id = 0;
  /// The extra header, which follows the message number. No known sender uses it.
  ByteView extra;
  /// The blocks, for schema::Reader or schema::decode.
  ByteView body;
  /// Appended acknowledgements, in wire order.
  std::span<const std::uint32_t> acks;
};

enum class PacketError : std::uint8_t {
  too_short,
  too_long,
  expands_too_far,
  acks_overlap_header,
  extra_header_cut,
  /// Only in writing: a wire id that no frequency has, or more than 255 acks or extra bytes.
  not_representable,
};

std::string_view to_string(PacketError error);

/// Takes datagrams apart without allocating. It needs no template.
class PacketReader {
 public:
  /// The packet points into the datagram and into this reader, until the next call.
  Result<Packet, PacketError> read(ByteView datagram);

 private:
  /// With slack, because expansion copies whole words.
  std::array<std::uint8_t, max_packet_bytes + 32> expanded_{};
  std::array<std::uint32_t, 255> acks_{};
};

/// Returns the datagram's size. It obeys `zerocoded` even where that makes the datagram longer.
Result<std::size_t, PacketError> write_packet(const Packet& packet, ByteSpan datagram);

/// Whether a sender should set `zerocoded`: the template allows it, and the datagram becomes shorter.
bool worth_zerocoding(const schema::Message& message, ByteView body);

/// templates/lludp.msg: circuits, joining and leaving a region, object motion and chat.
const schema::Template& builtin_template();

}  // namespace flockwire::lludp
