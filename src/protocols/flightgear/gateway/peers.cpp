#include "protocols/flightgear/gateway/peers.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::server::fg {
namespace {

bool is_host_name(std::string_view host) {
  constexpr std::size_t longest_dns_name = 253;
  // Digits and dots alone are a mistyped address.
  return host.size() <= longest_dns_name && host.find_first_not_of("0123456789.") != std::string_view::npos &&
         host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string_view::npos;
}

}  // namespace

Result<PeerName> PeerName::parse(std::string_view text) {
  std::string_view host = trim(text);
  PeerName name;
  const std::size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && (host.find(':') == colon || host.substr(0, colon).ends_with(']'))) {
    name.port = parse_number<std::uint16_t>(host.substr(colon + 1)).value_or(0);
    host = host.substr(0, colon);
  }
  if (name.port == 0) return Error{fmt::format("the port in '{}' is not a number from 1 to 65535", printable(text))};
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  name.host = to_lower(host);
  if (Address::parse(name.host) || is_host_name(name.host)) return name;
  return Error{fmt::format("'{}' is neither an address nor a host name", printable(host))};
}

std::string to_string(const PeerName& name) {
  return fmt::format("{}:{}", name.host.find(':') == std::string::npos ? name.host : '[' + name.host + ']', name.port);
}

std::string_view Peer::short_name() const {
  return std::string_view(name.host).substr(0, is_host_name(name.host) ? name.host.find('.') : std::string::npos);
}

void update_peers(std::vector<Peer>& peers, const std::vector<std::string>& names) {
  std::vector<Peer> updated;
  for (const std::string& text : names) {
    const auto known =
        std::find_if(peers.begin(), peers.end(), [&](const Peer& p) { return to_string(p.name) == text; });
    Peer& peer = updated.emplace_back(known != peers.end() ? *known : Peer{*PeerName::parse(text)});
    if (const auto address = Address::parse(peer.name.host)) peer.endpoint = Endpoint{*address, peer.name.port};
  }
  peers = std::move(updated);
}

PeerIndex find_peer(const std::vector<Peer>& peers, const Endpoint& from) {
  PeerIndex found = no_peer;
  for (std::size_t i = 0; i < peers.size(); ++i) {
    const std::optional<Endpoint>& endpoint = peers[i].endpoint;
    const auto is_sender = [&from](const Endpoint& known) { return known.address == from.address; };
    const std::vector<Endpoint>& others = peers[i].known_as;
    if (!endpoint || !(is_sender(*endpoint) || std::any_of(others.begin(), others.end(), is_sender))) continue;
    if (endpoint->port == from.port) return static_cast<PeerIndex>(i);
    if (found == no_peer) found = static_cast<PeerIndex>(i);
  }
  return found;
}

}  // namespace flockwire::server::fg
