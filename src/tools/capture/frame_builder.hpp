#pragma once

// Writes classic pcap. Its own fields are little-endian, and those of the packet big-endian. Sizes are in bytes.
//
//   file:    | magic 4 | version 2+2 | zeros 8 | snap length 4 | link type 4 | record... |
//   record:  | seconds 4 | microseconds 4 | captured length 4 | original length 4 | packet |
//   packet:  | MAC addresses 12 | EtherType 2 | IPv4 20 or IPv6 40 | ports 2+2 | length 2 | checksum 2 | datagram |

#include "tools/capture/datagram.hpp"

namespace flockwire::capture {

inline constexpr std::size_t record_header_bytes = 16;

/// The start of a classic pcap file: microsecond times, Ethernet frames.
void append_file_header(Bytes& out);

/// One pcap record, with made-up Ethernet, IP and UDP headers around the datagram.
void append_record(Bytes& out, const Datagram& datagram);

/// The size of the record that `records` start with, its header included.
std::size_t record_size(ByteView records);

}  // namespace flockwire::capture
