#pragma once

#include "protocols/raknet/protocol.hpp"

// Connected datagrams: frames of data, and lists of acknowledged or missing datagram numbers. A u24 is little-endian,
// and every other number is big-endian.
//
//   data       | flags u8 (0x80)       | datagram number u24 | frame | frame | ...
//   ACK, NAK   | flags u8 (0xc0, 0xa0) | range count u16     | range | range | ...
//   range      | is single u8 | first u24 | last u24, unless single |
//
//   frame      | reliability:3 split:1 unused:4 | payload length in bits u16 |
//              | reliable number u24 |                                      if reliable
//              | sequence index u24 |                                       if sequenced
//              | order index u24 | channel u8 |                             if sequenced or ordered
//              | fragment count u32 | split id u16 | fragment index u32 |   if split
//              | payload |

namespace flockwire::raknet {

enum class DatagramKind : std::uint8_t { invalid, data, ack, nak };

inline constexpr std::size_t data_header_bytes = 4;
inline constexpr std::size_t max_frame_header_bytes = 23;

DatagramKind kind_of(ByteView datagram);

struct Frame {
  Reliability reliability = Reliability::unreliable;
  std::uint8_t channel = 0;
  std::uint32_t reliable_number = 0;
  std::uint32_t sequence_index = 0;
  std::uint32_t order_index = 0;
  /// Zero unless this is a fragment.
  std::uint32_t fragment_count = 0;
  std::uint32_t fragment_index = 0;
  std::uint16_t split_id = 0;
  BitView payload;
};

/// The number of a data datagram; its frames follow the header.
std::uint32_t datagram_number(ByteView datagram);
void write_data_header(wire::ByteWriter& out, Serial number);

/// False if what follows is no valid frame.
bool read_frame(wire::ByteReader& in, Frame& frame);
/// Everything before the payload, which is `payload_bits` long.
void write_frame_header(wire::ByteWriter& out, const Frame& frame, std::size_t payload_bits);
void set_reliable_number(ByteSpan encoded_frame, Serial number);

/// Datagram numbers from `first` to `last` inclusive.
struct Range {
  Serial first = 0;
  Serial last = 0;
};

/// Sorts and joins, so that each number is listed once.
void normalise(std::vector<Range>& ranges);

/// The normalised ranges of an ACK or NAK, unwrapped to lie near `near`. False if the list is malformed.
bool read_ranges(ByteView datagram, Serial near, std::vector<Range>& ranges);
/// `ranges` must be normalised, and span less than one wrap.
void write_ranges(wire::ByteWriter& out, DatagramKind kind, std::span<const Range> ranges);

}  // namespace flockwire::raknet
