#pragma once

// Finding servers on the LAN: a search goes to a multicast group, and each server answers from its own port.

#include "protocols/native/parts.hpp"

#include <flockwire/core/address.hpp>

namespace flockwire::native {

inline constexpr Endpoint search_group{Address::v4({239, 255, 70, 87}), 47087};

/// A server's answer to a search. Nothing in it is authenticated.
struct Offer {
  std::string name;
  Key key{};
  bool needs_secret = false;
  std::uint32_t clients = 0;
  std::uint32_t max_clients = 0;

  void fields(auto&& io) {
    io(key, Flags{&needs_secret}, Varint<std::uint32_t>{clients}, Varint<std::uint32_t>{max_clients},
       Text{name, max_name_bytes});
  }
};

inline Bytes make_search(const Token& token) {
  return make_datagram(DatagramKind::search, token, {}, request_bytes);
}

/// Nothing unless it is an offer that answers the search with `token`.
inline std::optional<Offer> read_offer(ByteView datagram, const Token& token) {
  const auto envelope = open_envelope(datagram);
  const bool is_offer = envelope && envelope->kind == DatagramKind::offer && envelope->version == wire_version;
  return is_offer && envelope->token == token ? decode_fields<Offer>(envelope->body) : std::nullopt;
}

}  // namespace flockwire::native
