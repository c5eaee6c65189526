#pragma once

#include "tools/capture/datagram.hpp"

namespace flockwire::capture {

/// The start of a classic pcap file: microsecond times, Ethernet frames.
void append_file_header(Bytes& out);

/// One pcap record, with made-up Ethernet, IP and UDP headers around the datagram.
void append_record(Bytes& out, const Datagram& datagram);

}  // namespace flockwire::capture
