#pragma once

// What every socket on an XPMP2 group needs.

#include <cstddef>

namespace flockwire::xpmp2 {

/// Users can raise a stock sender's remoteBufSize as far as UDP goes.
inline constexpr std::size_t longest_datagram = 65527;
/// A stock sender writes a whole tick at once: 576 kB for 2000 fast aircraft.
inline constexpr int socket_buffer_bytes = 4 << 20;

}  // namespace flockwire::xpmp2
