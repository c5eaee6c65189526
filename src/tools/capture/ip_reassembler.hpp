#pragma once

#include "tools/capture/datagram.hpp"

#include <bitset>
#include <list>
#include <optional>

namespace flockwire::capture {

struct Fragment {
  Address from;
  Address to;
  std::uint32_t id = 0;
  std::size_t offset = 0;
  bool more = false;
  ByteView bytes;
};

/// Joins IP fragments in any order.
class IpReassembler {
 public:
  /// How many datagrams may wait for missing fragments, and for how long.
  static constexpr std::size_t max_waiting = 256;
  static constexpr std::chrono::seconds timeout{30};

  /// The whole payload if this fragment completes it; valid until the next call.
  std::optional<ByteView> add(const Fragment& fragment, Time time);
  /// Datagrams given up on, or still waiting.
  std::uint64_t incomplete() const { return abandoned_ + waiting_.size(); }

 private:
  static constexpr std::size_t max_payload = 65535;
  /// IP counts the offsets of fragments in units of this many bytes.
  static constexpr std::size_t unit = 8;

  struct Partial {
    Address from;
    Address to;
    std::uint32_t id = 0;
    Time started{};
    Bytes bytes;
    std::bitset<max_payload / unit + 1> have;
    std::optional<std::size_t> total;
  };

  std::list<Partial> waiting_;
  Bytes whole_;
  std::uint64_t abandoned_ = 0;
};

}  // namespace flockwire::capture
