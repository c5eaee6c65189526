#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/time.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace flockwire::io {

/// Remembers which of this machine's addresses each peer last sent to. A socket that is bound to all of them must
/// answer from that one, or the peer and its firewall take the answer for a stranger's.
///
/// It is read for every send, so it is a flat table that does not allocate for a new peer. It grows to 4 MiB at most.
/// From then on a newcomer takes the place of a peer that has been silent for longer than its neighbours.
class CalledAddresses {
 public:
  static constexpr std::size_t max_peers = 1 << 17;

  std::optional<Address> find(const Endpoint& peer) const;
  void note(const Endpoint& peer, const Address& called, Time now);

 private:
  struct Entry {
    /// The peer's hash, whose seed is secret. Zero marks an unused entry.
    std::size_t key = 0;
    Address called;
    /// Milliseconds, which wrap. Only differences count.
    std::uint32_t heard_ms = 0;
  };

  /// The entry that has this key, or else an unused one, or else the one to replace.
  std::size_t place_for(std::size_t key, std::uint32_t now_ms) const;
  void grow(std::uint32_t now_ms);

  /// A peer's entry is among this many, from the place that its key gives.
  static constexpr std::size_t neighbours = 16;

  std::vector<Entry> entries_{neighbours};
};

}  // namespace flockwire::io
