#pragma once

#include <flockwire/core/address.hpp>

#include <functional>
#include <optional>

namespace flockwire::io {

/// Says whether datagrams are waiting in the IPv4 loopback socket of another program, and so shows when that program
/// reads. It needs no privilege. It gives nothing for a socket elsewhere, or on any system but Linux.
using QueueProbe = std::function<std::optional<bool>(const Endpoint& socket)>;

QueueProbe make_queue_probe();

}  // namespace flockwire::io
