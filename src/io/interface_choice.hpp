#pragma once

// Chooses the network interfaces on which to join a multicast group.

#include <flockwire/io/network.hpp>

namespace flockwire::io {

/// The interfaces on which to join `group`, loopback first. MulticastOptions::interface_name explains `wanted`.
Result<std::vector<Interface>> choose_interfaces(const std::vector<Interface>& all, const Address& group,
                                                 std::string_view wanted);

/// Whether both have an address in one subnet of the group's family, as a laptop's cable and Wi-Fi often do.
bool share_network(const Interface& a, const Interface& b, const Address& group);

/// `eth0 (192.0.2.10)`, with an address of the group's family.
std::string describe_interface(const Interface& nic, const Address& group);

}  // namespace flockwire::io
