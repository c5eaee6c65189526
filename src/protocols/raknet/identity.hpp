#pragma once

// The random values of the handshake: a peer's guid, and the cookies with which clients prove their addresses.

#include "protocols/raknet/protocol.hpp"

namespace flockwire::raknet {

/// Random, with a check value in its low bits by which flockwire peers know each other. The handshake has no field for
/// that, and any other implementation just sees a guid.
Guid make_guid();
bool is_flockwire_guid(Guid guid);

/// Values that only someone who receives at an address can know, and that cost the server no memory.
class Cookies {
 public:
  Cookies();

  std::uint32_t make(const Endpoint& client, Time now) const;
  /// Each is good for 16 to 32 seconds.
  bool accepts(const Endpoint& client, std::uint32_t cookie, Time now) const;

 private:
  std::array<std::uint8_t, 16> key_{};
};

}  // namespace flockwire::raknet
