#pragma once

#include "tools/replay/player.hpp"

namespace flockwire::tools {

/// Plays to `to` in real time, each source from a socket of its own, until the end or an interrupt. Returns how many
/// datagrams were sent. `interface_name` chooses the way out for multicast.
Result<std::uint64_t> transmit(Player player, const Endpoint& to, const std::string& interface_name);

}  // namespace flockwire::tools
