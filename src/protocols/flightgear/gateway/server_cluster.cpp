// The server's dealings with the others of its cluster. Their pilots are remote ones, as those behind a relay are.

#include "protocols/flightgear/gateway/cluster_message.hpp"
#include "protocols/flightgear/gateway/server.hpp"

namespace flockwire::server::fg {

void Server::receive_from_cluster(const cluster::Arrival& arrival, ByteView bytes, Time now, DatagramSink& out) {
  const std::optional<ClusterMessage> parsed = ClusterMessage::parse(bytes);
  const Origin origin{.presence = Presence::remote,
                      .endpoint = endpoint_of(arrival.server),
                      .in_cluster = true,
                      .is_vouched_for = parsed && !parsed->was_relayed};
  if (!parsed) return count_drop(Drop::too_short, origin.endpoint, {}, now);
  const auto message = reader_.read(parsed->message);
  if (!message) return count_drop(to_drop(message.error()), origin.endpoint, parsed->message, now);
  router_.input_wait = arrival.waited;
  router_.served_relays = parsed->relays;
  motion::DelayEstimate delay = parsed->delay;
  delay.delay += arrival.transit;
  const Verdict dropped = accept(origin, *message, delay, now, out);
  if (!dropped) return;
  count_drop(*dropped, origin.endpoint, parsed->message, now);
  if (origin.is_vouched_for) around_.cluster->dispute(message->full_callsign(), now);
}

void Server::send_to_cluster(const Pilot& pilot, const Origin& via, const flightgear::MessageView& message) {
  if (!passes_to_cluster(via) || pilot.is_observer()) return;
  ClusterMessage::Buffer buffer;
  ClusterMessage wrapped{
      .delay = pilot.delay, .was_relayed = via.presence == Presence::remote, .message = message.bytes()};
  for (const Peer& relay : router_.relays) {
    if (relay.served && relay.endpoint) wrapped.relays.add(*relay.endpoint);
  }
  around_.cluster->send(pilot.latest.ecef_m, wrapped.write(buffer));
}

bool Server::passes_to_cluster(const Origin& via) const {
  return via.presence == Presence::local || (settings_.hub && !via.in_cluster);
}

Server::Verdict Server::ask_cluster_for(const Origin& origin, std::string_view callsign, Time now) {
  if (around_.cluster == nullptr || origin.presence != Presence::local) return std::nullopt;
  if (!limits_.allow_claim(origin.endpoint.address, now)) return Drop::rate_limited;
  const cluster::Grant grant = around_.cluster->ask_for(callsign, now);
  if (grant == cluster::Grant::granted) return std::nullopt;
  return grant == cluster::Grant::pending ? Drop::callsign_pending : Drop::callsign_taken;
}

void Server::give_up_callsign(std::string_view callsign) {
  Pilot* pilot = roster_.find(callsign);
  if (pilot != nullptr && pilot->origin.presence == Presence::local)
    remove(*pilot, "has a callsign that is held on another server");
}

void Server::add_views(std::vector<world::View>& views) const {
  roster_.for_each([&](const Pilot& pilot) {
    const bool is_behind_relay = pilot.origin.relay != no_peer || pilot.live_second_relay() != no_peer;
    if (pilot.origin.presence == Presence::local || (settings_.hub && is_behind_relay))
      views.push_back({pilot.latest.ecef_m, pilot.range_m});
  });
}

}  // namespace flockwire::server::fg
