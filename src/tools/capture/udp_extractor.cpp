// The fields that are read, with their sizes in bytes. All are big-endian.
//
//   Ethernet:  | addresses 12 | EtherType 2 | for each VLAN: tag 2, EtherType 2 | IP packet |
//   IPv4:      | version and header length 1 | 1 | total length 2 | id 2 | flags and fragment offset 2 | 1 |
//              | protocol 1 | 2 | source 4 | destination 4 | options | UDP |
//   IPv6:      | version 4 | payload length 2 | next header 1 | 1 | source 16 | destination 16 | extensions | UDP |
//   UDP:       | source port 2 | destination port 2 | length 2 | checksum 2 | datagram |

#include "tools/capture/udp_extractor.hpp"

#include <flockwire/wire/bytes.hpp>

#include <fmt/core.h>

namespace flockwire::capture {
namespace {

enum LinkType : unsigned {
  bsd_loopback = 0,
  ethernet = 1,
  raw_ip = 101,
  openbsd_loopback = 108,
  linux_cooked = 113,
  raw_ipv4 = 228,
  raw_ipv6 = 229,
  linux_cooked_v2 = 276,
};

enum IpHeader : std::uint8_t { hop_by_hop = 0, udp = 17, routing = 43, fragment_header = 44, destination_options = 60 };

std::optional<ByteView> after_ether_type(std::uint16_t type, wire::ByteReader& reader) {
  while (type == 0x8100 || type == 0x88a8 || type == 0x9100) {  // VLAN tags, which may be stacked.
    reader.skip(2);
    type = reader.be<std::uint16_t>();
  }
  if (type != 0x0800 && type != 0x86dd) return std::nullopt;  // These are IPv4 and IPv6.
  return reader.rest();
}

template <class Octets>
Octets read_octets(wire::ByteReader& reader) {
  Octets octets{};
  const ByteView bytes = reader.bytes(octets.size());
  std::copy(bytes.begin(), bytes.end(), octets.begin());
  return octets;
}

}  // namespace

std::optional<ByteView> UdpExtractor::ip_packet(const Frame& frame) {
  wire::ByteReader reader(frame.bytes);
  switch (frame.link_type) {
    case raw_ip:
    case raw_ipv4:
    case raw_ipv6:
      return frame.bytes;
    case bsd_loopback:
    case openbsd_loopback:
      reader.skip(4);  // The family's number differs between systems; the IP version says the same.
      return reader.rest();
    case ethernet:
    case linux_cooked:
      reader.skip(frame.link_type == ethernet ? 12 : 14);
      return after_ether_type(reader.be<std::uint16_t>(), reader);
    case linux_cooked_v2: {
      const auto type = reader.be<std::uint16_t>();
      reader.skip(18);
      return after_ether_type(type, reader);
    }
    default:
      ++of_unknown_link_;
      unknown_link_type_ = frame.link_type;
      return std::nullopt;
  }
}

std::optional<Fragment> UdpExtractor::udp_in_ipv4(ByteView packet) {
  wire::ByteReader reader(packet);
  const std::size_t header_size = (reader.u8() & 15U) * 4;
  reader.skip(1);
  std::size_t total = reader.be<std::uint16_t>();
  if (total == 0) total = packet.size();  // The sender left it for the network card to fill in.
  Fragment part{.id = reader.be<std::uint16_t>()};
  const auto placement = reader.be<std::uint16_t>();
  part.offset = (placement & 0x1fffU) * 8;
  part.more = (placement & 0x2000U) != 0;
  reader.skip(1);
  if (reader.u8() != udp || header_size < 20 || total < header_size) return std::nullopt;
  reader.skip(2);
  part.from = Address::v4(read_octets<Address::V4>(reader));
  part.to = Address::v4(read_octets<Address::V4>(reader));
  reader.skip(header_size - 20);
  part.bytes = reader.bytes(total - header_size);
  if (reader.ok()) return part;
  ++cut_by_snap_length_;
  return std::nullopt;
}

std::optional<Fragment> UdpExtractor::udp_in_ipv6(ByteView packet) {
  wire::ByteReader reader(packet);
  reader.skip(4);
  const std::size_t total = 40U + reader.be<std::uint16_t>();
  std::uint8_t next = reader.u8();
  reader.skip(1);
  Fragment part;
  part.from = Address::v6(read_octets<Address::V6>(reader));
  part.to = Address::v6(read_octets<Address::V6>(reader));
  while (reader.ok() &&
         (next == hop_by_hop || next == routing || next == destination_options || next == fragment_header)) {
    const bool is_fragment = std::exchange(next, reader.u8()) == fragment_header;
    const std::size_t more_words = reader.u8();
    if (is_fragment) {
      const auto placement = reader.be<std::uint16_t>();
      part.offset = placement & 0xfff8U;
      part.more = (placement & 1U) != 0;
      part.id = reader.be<std::uint32_t>();
    } else {
      reader.skip(6 + 8 * more_words);
    }
  }
  if (next != udp || total < reader.offset()) return std::nullopt;
  part.bytes = reader.bytes(total - reader.offset());
  if (reader.ok()) return part;
  ++cut_by_snap_length_;
  return std::nullopt;
}

std::optional<Datagram> UdpExtractor::extract(const Frame& frame) {
  const auto packet = ip_packet(frame);
  const int version = packet && !packet->empty() ? packet->front() >> 4 : 0;
  if (version != 4 && version != 6) return std::nullopt;
  const auto part = version == 4 ? udp_in_ipv4(*packet) : udp_in_ipv6(*packet);
  if (!part) return std::nullopt;
  const auto whole = part->more || part->offset > 0 ? fragments_.add(*part, frame.time) : part->bytes;
  if (!whole) return std::nullopt;

  wire::ByteReader reader(*whole);
  if (!frame.has_time) ++without_time_;
  Datagram datagram{.time = frame.time};
  datagram.from = {part->from, reader.be<std::uint16_t>()};
  datagram.to = {part->to, reader.be<std::uint16_t>()};
  const std::size_t size = reader.be<std::uint16_t>();
  reader.skip(2);
  datagram.bytes = reader.bytes(size - 8);
  if (reader.ok()) return datagram;
  ++of_wrong_length_;
  return std::nullopt;
}

std::vector<std::string> UdpExtractor::warnings() const {
  std::vector<std::string> lines;
  if (cut_by_snap_length_ > 0) {
    lines.push_back(
        fmt::format("{} UDP packets were skipped because only their start was captured; capture with snap length 0",
                    cut_by_snap_length_));
  }
  if (of_unknown_link_ > 0) {
    lines.push_back(fmt::format("{} packets were skipped because link type {} is not supported", of_unknown_link_,
                                unknown_link_type_));
  }
  if (fragments_.incomplete() > 0) {
    lines.push_back(fmt::format(
        "{} datagrams were skipped because IP fragments are missing; at most {} wait for theirs, each for {} s",
        fragments_.incomplete(), IpReassembler::max_waiting, IpReassembler::timeout.count()));
  }
  if (without_time_ > 0) {
    lines.push_back(fmt::format("{} datagrams were saved without a time, so motion cannot be followed", without_time_));
  }
  if (of_wrong_length_ > 0) {
    lines.push_back(fmt::format("{} datagrams were skipped because their UDP length is wrong", of_wrong_length_));
  }
  return lines;
}

}  // namespace flockwire::capture
