#pragma once

// Sizes and sequence numbers of LLUDP datagrams. packet.cpp draws the layout.

#include <flockwire/lludp/packet.hpp>

#include "base/reliability/sequence.hpp"

namespace flockwire::lludp {

using reliability::Serial;

/// The viewer's sequence numbers wrap at 2^24. So do the low bits of a peer that uses all 32.
using WireSequence = reliability::Sequence<24>;

/// Flags, sequence number and the length of the extra header.
inline constexpr std::size_t header_bytes = 6;
inline constexpr std::size_t ack_bytes = 4;

/// Zero for an id that no frequency has.
constexpr std::size_t number_bytes(std::uint32_t wire_id) {
  if (wire_id < 0xff) return 1;
  if (wire_id >= 0xff00 && wire_id < 0xffff) return 2;
  return wire_id >= 0xffff0000 ? 4 : 0;
}

/// The size of a datagram with no extra header and no acks. `body` has at most max_packet_bytes.
std::size_t packet_size(std::uint32_t wire_id, ByteView body, bool zerocoded);

}  // namespace flockwire::lludp
