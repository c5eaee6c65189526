#pragma once

#include "tools/capture/frame_source.hpp"
#include "tools/capture/ip_reassembler.hpp"

#include <string>
#include <vector>

namespace flockwire::capture {

/// Peels the link, IP and UDP headers off frames. Checksums are not checked: offload leaves them wrong in captures.
class UdpExtractor {
 public:
  /// Nothing for other traffic. The caller numbers the frame.
  std::optional<Datagram> extract(const Frame& frame);
  std::vector<std::string> warnings() const;

 private:
  std::optional<ByteView> ip_packet(const Frame& frame);
  std::optional<Fragment> udp_in_ipv4(ByteView packet);
  std::optional<Fragment> udp_in_ipv6(ByteView packet);

  IpReassembler fragments_;
  std::uint64_t cut_by_snap_length_ = 0;
  std::uint64_t of_unknown_link_ = 0;
  std::uint64_t of_wrong_length_ = 0;
  std::uint64_t without_time_ = 0;
  unsigned unknown_link_type_ = 0;
};

}  // namespace flockwire::capture
