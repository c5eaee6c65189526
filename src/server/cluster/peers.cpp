#include "server/cluster/peers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::server::cluster {
namespace {

/// A message that took this much longer than the fastest has been held up by NATS, and newer ones are on their way.
constexpr std::chrono::milliseconds longest_extra_transit{250};
/// What is known of the fastest fades by one part in this of the time that passes, as clocks drift and routes change.
constexpr int transit_fading = 500;

}  // namespace

Peers::Verdict Peers::note(const Envelope& envelope, Duration own_nats_delay, Time arrived_at) {
  using Kind = Verdict::Kind;
  if (peers_.size() >= max_servers && !peers_.contains(envelope.server)) return {Kind::no_room};
  const Duration took = arrived_at - envelope.sent_at;
  const auto [entry, is_new] = peers_.try_emplace(envelope.server, Peer{.heard_at = arrived_at, .fastest = took});
  Peer& peer = entry->second;
  if (!is_new && envelope.sequence <= peer.sequence) return {Kind::copy};
  peer.sequence = envelope.sequence;
  // A server that is always late is soon forgotten, and then starts afresh.
  if (took - peer.fastest > longest_extra_transit) return {Kind::late};
  peer.fastest = std::min(took, peer.fastest + (arrived_at - peer.heard_at) / transit_fading);
  peer.heard_at = arrived_at;
  ++peer.received;
  const Duration transit = envelope.nats_delay + own_nats_delay;
  return {is_new ? Kind::first_heard : Kind::fresh, {envelope.server, transit, peer.fastest - transit}};
}

std::vector<ServerId> Peers::expire(Time now) {
  std::vector<ServerId> dead;
  for (const auto& [server, peer] : peers_) {
    if (now - peer.heard_at > silence_of_the_dead) dead.push_back(server);
  }
  for (const ServerId server : dead) peers_.erase(server);
  return dead;
}

std::string Peers::name_of(ServerId server) const {
  const auto peer = peers_.find(server);
  const bool is_named = peer != peers_.end() && !peer->second.name.empty();
  return fmt::format("{}-{:04x}", is_named ? peer->second.name : "server", static_cast<std::uint16_t>(server));
}

}  // namespace flockwire::server::cluster
