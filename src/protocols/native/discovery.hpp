#pragma once

// Finding servers on the LAN: a search goes to a multicast group, and each server answers from its own port.

#include "protocols/native/datagrams.hpp"

#include <flockwire/core/address.hpp>

namespace flockwire::native {

inline constexpr Endpoint search_group{Address::v4({239, 255, 70, 87}), 47087};

/// Nothing in it is authenticated.
struct Offer {
  std::string name;
  Key key{};
  bool needs_secret = false;
  std::uint32_t clients = 0;
  std::uint32_t max_clients = 0;
};

Bytes make_search(const Token& token);
Bytes make_offer(const Token& token, const Offer& offer);
/// Nothing unless it is an offer that answers the search with `token`.
std::optional<Offer> read_offer(ByteView datagram, const Token& token);

}  // namespace flockwire::native
