#include "protocols/flightgear/gateway/router.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <limits>

namespace flockwire::server::fg {
namespace {

/// Relays hear of every pilot this often, so that they can tell when one comes into range of theirs.
constexpr std::chrono::seconds announcement_interval{2};

// A source address can be forged, so a newcomer's first messages each earn only so much in return.
constexpr std::uint64_t probation_messages = 4;
constexpr std::uint64_t probation_datagrams = 100;
constexpr std::chrono::seconds probation_patience{3};

}  // namespace

void Router::configure() {
  outbox.configure(settings_.batching);
  update_peers(relays, settings_.relays);
  update_peers(crossfeeds, settings_.crossfeeds);
}

void Router::seat(const Pilot& pilot) {
  if (pilot.slot >= seats_.size()) seats_.resize(pilot.slot + 1);
  Seat& seat = seats_[pilot.slot];
  seat.position_m = pilot.motion.ecef_m;
  seat.range_m2 = pilot.range_m * pilot.range_m;
  seat.relay = pilot.origin.relay;
  seat.is_local = pilot.origin.presence == Presence::local;
  const bool on_probation = settings_.probation && pilot.received < probation_messages;
  seat.served_until = on_probation ? pilot.heard_at + probation_patience : never;
  seat.max_sent = on_probation ? pilot.received * probation_datagrams : std::numeric_limits<std::uint64_t>::max();
  if (seat.is_local) outbox.set_receiver(pilot.slot, pilot.origin.endpoint);
  neighbours_.place(pilot.slot, seat.position_m, seat.is_local || seat.relay != no_peer ? pilot.range_m : -1);
}

void Router::unseat(const Pilot& pilot) {
  if (pilot.slot >= seats_.size()) return;
  seats_[pilot.slot] = {};
  neighbours_.remove(pilot.slot);
  outbox.close(pilot.slot);
}

void Router::route(Pilot& sender, const flightgear::MessageView& message, Time now, DatagramSink& out) {
  flightgear::Packet packet(message);
  flightgear::Header header = message.header();
  if (header.relayed) {
    header.relayed = false;
    header.range_field = header.range_nm().value_or(header.range_field);
    packet.set_header(header);
  }
  // Receivers would read past the end of a text that is cut short.
  if (message.ends_in_cut_text()) packet.resize(message.bytes().size() - message.trailing().size());

  // An old client's properties are lost if anything follows them.
  const bool may_pad =
      message.is_position() && (message.pad() == flightgear::pad_v1 || message.pad() == flightgear::pad_v2);
  outbox.stage(packet, may_pad, now, out);
  offer_to_neighbours(sender, nearness_m2(sender, message.is_position(), now), now, out);
  if (!relays.empty() || !crossfeeds.empty()) send_to_servers(sender, packet, header, now, out);
}

/// The square of the distance beyond which this message is left out.
double Router::nearness_m2(Pilot& sender, bool is_position, Time now) const {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  if (settings_.distant_nm == 0 || !is_position) return unlimited;
  if (now >= sender.distant_at) {
    // Counting from the schedule keeps the rate, whichever message happens to come first after it.
    const Duration interval = from_seconds(1 / settings_.distant_rate_hz);
    sender.distant_at = std::max(sender.distant_at + interval, now + interval / 2);
    return unlimited;
  }
  const double near_m = settings_.distant_nm * geo::metres_per_nautical_mile;
  return near_m * near_m;
}

void Router::offer_to_neighbours(const Pilot& sender, double near_m2, Time now, DatagramSink& out) {
  const Vec3 position_m = sender.motion.ecef_m;
  const bool visible = !sender.is_observer();
  neighbours_.for_each_candidate(sender.slot, [&](Slot slot) {
    Seat& seat = seats_[slot];
    const Vec3 apart = seat.position_m - position_m;
    const double distance_m2 = glm::dot(apart, apart);
    if (distance_m2 >= seat.range_m2 || (seat.is_local && !visible)) return;
    if (distance_m2 > near_m2) {
      ++thinned_;
    } else if (!seat.is_local) {
      relays[seat.relay].wanted = true;
    } else if (seat.sent >= seat.max_sent || now > seat.served_until) {
      ++withheld_;
    } else {
      ++seat.sent;
      outbox.deliver(slot, out);
    }
  });
}

void Router::send_to_servers(Pilot& sender, flightgear::Packet& packet, flightgear::Header header, Time now,
                             DatagramSink& out) {
  header.relayed = true;
  packet.set_header(header);
  const bool is_remote = sender.origin.presence == Presence::remote;
  const auto send = [&](Peer& peer) {
    if (!peer.endpoint || !sender.relayable || (is_remote && peer.endpoint == sender.origin.endpoint)) return;
    out.send(*peer.endpoint, packet.bytes());
    ++peer.sent;
  };
  for (Peer& crossfeed : crossfeeds) send(crossfeed);

  // A little early, or announcements that arrive every 2 s would pass a hub only every other time.
  const bool announces = header.id == flightgear::MessageId::position && now >= sender.announce_at;
  if (announces) sender.announce_at = now + announcement_interval - std::chrono::milliseconds{250};
  for (std::size_t i = 0; i < relays.size(); ++i) {
    const bool wanted = std::exchange(relays[i].wanted, false) || announces;
    if (wanted && i != sender.origin.relay && (!is_remote || settings_.hub)) send(relays[i]);
  }
}

}  // namespace flockwire::server::fg
