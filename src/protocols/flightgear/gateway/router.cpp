#include "protocols/flightgear/gateway/router.hpp"

#include "protocols/flightgear/gateway/chat/chat_line.hpp"
#include "protocols/flightgear/layout.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace flockwire::server::fg {
namespace {

/// Relays hear of every pilot this often, so that they can tell when one comes into range of theirs.
constexpr std::chrono::seconds announcement_interval{2};
/// Without it, announcements that arrive every 2 s would pass a hub only every other time.
constexpr std::chrono::milliseconds announcement_margin{250};

// A source address can be forged, so a newcomer's first messages each earn only so much in return.
constexpr std::uint64_t probation_messages = 4;
constexpr std::uint64_t probation_datagrams = 100;
constexpr std::chrono::seconds probation_patience{3};

/// Finding the chat costs as much as checking the message, and nobody types faster than this.
constexpr std::chrono::milliseconds chat_check_interval{250};

/// A wild stamp must not date a sample in the future, or so far back that a simulator starts the aircraft afresh.
constexpr double oldest_sample_s = 5;

flightgear::Packet as_pilots_get(const flightgear::MessageView& message) {
  flightgear::Packet packet(message);
  if (flightgear::read_at(message.bytes(), flightgear::offset::magic) == flightgear::relay_magic)
    packet.set_header(header_for_pilots(message));
  // Receivers would read past the end of a text that is cut short.
  if (message.ends_in_cut_text()) packet.resize(message.bytes().size() - message.trailing().size());
  return packet;
}

}  // namespace

flightgear::Header header_for_pilots(const flightgear::MessageView& message) {
  flightgear::Header header = message.header();
  if (std::exchange(header.relayed, false)) header.range_field = header.range_nm().value_or(header.range_field);
  return header;
}

void Router::configure() {
  outbox.configure(settings_.batching);
  interest_.set_thinning({settings_.distant_nm == 0 ? HUGE_VAL : settings_.distant_nm * geo::metres_per_nautical_mile,
                          from_seconds(1 / settings_.distant_rate_hz)});
  shedder.share_out();
  update_peers(relays, settings_.relays);
  update_peers(crossfeeds, settings_.crossfeeds);
}

void Router::place(const Pilot& pilot) {
  if (pilot.slot >= receivers_.size()) {
    receivers_.resize(pilot.slot + 1);
    timings_.resize(pilot.slot + 1);
  }
  Receiver& receiver = receivers_[pilot.slot];
  receiver.relay = pilot.origin.relay;
  receiver.second_relay = pilot.live_second_relay();
  const bool is_local = pilot.origin.presence == Presence::local;
  if (receiver.is_local && (!is_local || outbox.endpoint_of(pilot.slot) != pilot.origin.endpoint))
    close_outlet(pilot.slot);
  if (is_local && !receiver.is_local) open_outlet(pilot);
  const bool on_probation = settings_.probation && pilot.received < probation_messages;
  receiver.served_until = on_probation ? pilot.heard_at + probation_patience : never;
  receiver.max_sent = on_probation ? pilot.received * probation_datagrams : std::numeric_limits<std::uint64_t>::max();
  receiver.is_plain = is_local && !on_probation && !receiver.has_own_clock && !receiver.shares_endpoint;
  interest_.place_sender(pilot.slot, pilot.latest.ecef_m);
  if (receiver.is_local || receiver.relay != no_peer || receiver.second_relay != no_peer) {
    interest_.place_receiver(pilot.slot, {pilot.latest.ecef_m, pilot.range_m});
  } else {
    interest_.remove_receiver(pilot.slot);
  }
}

void Router::open_outlet(const Pilot& pilot) {
  outbox.set_receiver(pilot.slot, pilot.origin.endpoint);
  if (const auto first = outlets_.join(pilot.slot, pilot.origin.endpoint)) {
    receivers_[*first].shares_endpoint = true;
    receivers_[*first].is_plain = false;
  }
  receivers_[pilot.slot].is_local = true;
  receivers_[pilot.slot].shares_endpoint = outlets_.sharers(pilot.slot) > 1;
}

void Router::close_outlet(world::Slot slot) {
  outlets_.leave(slot);
  receivers_[slot].is_local = false;
  // Its ration must not pass to a relay.
  interest_.remove_receiver(slot);
}

std::size_t Router::full_rate_limit(world::Slot receiver) const {
  const std::optional<world::Ration>& ration = interest_.ration(receiver);
  if (!ration) return std::numeric_limits<std::size_t>::max();
  return ration->share < 1 ? 0 : ration->full;
}

void Router::remove(const Pilot& pilot) {
  if (pilot.slot >= receivers_.size()) return;
  if (receivers_[pilot.slot].is_local) close_outlet(pilot.slot);
  receivers_[pilot.slot] = {};
  interest_.remove_sender(pilot.slot);
  interest_.remove_receiver(pilot.slot);
  outbox.close(pilot.slot);
}

void Router::set_clock(world::Slot receiver, const std::optional<ReceiverClock>& clock) {
  if (!clock && !receivers_[receiver].has_own_clock) return;
  receivers_[receiver].has_own_clock = clock.has_value();
  receivers_[receiver].is_plain = false;
  timings_[receiver].latest_stamp_s = clock ? clock->latest_stamp_s : HUGE_VAL;
  outbox.set_clock(receiver, clock ? std::optional(clock->ahead_s) : std::nullopt);
}

void Router::route(Pilot& sender, const Origin& via, const flightgear::MessageView& message, Time now,
                   DatagramSink& out) {
  flightgear::Packet packet = as_pilots_get(message);
  std::optional<double> stamp_s;
  std::optional<double> sampled_s;
  if (message.is_position()) {
    const double now_s = to_seconds(now.time_since_epoch());
    stamp_s = flightgear::read_at<double>(message.bytes(), flightgear::offset::motion);
    sampled_s = std::clamp(*stamp_s + sender.clock_behind_s, now_s - oldest_sample_s, now_s);
  }
  // An old client's properties are lost if anything follows them.
  const bool may_pad =
      message.is_position() && (message.pad() == flightgear::pad_v1 || message.pad() == flightgear::pad_v2);
  outbox.stage(packet, may_pad, sampled_s, now, out);
  ++routed_;
  const std::size_t bytes = packet.bytes().size();
  world::Interest::Message routed{.bytes = sender.is_observer() ? 0 : bytes + Shedder::header_bytes,
                                  .pressure = shedder.note(bytes, input_wait, now)};
  const bool may_be_left_out =
      routed.pressure != world::Pressure::none || settings_.distant_nm > 0 || interest_.has_subscribers(sender.slot);
  routed.expendable = !may_be_left_out || is_expendable(sender, message, now);
  send_to_pilots(sender, routed, stamp_s, now, out);
  if (receivers_[sender.slot].is_local && interest_.is_survey_due(sender.slot, now)) survey(sender, now);
  if (!relays.empty() || !crossfeeds.empty())
    send_to_servers(sender, via, packet, header_for_pilots(message), now, out);
}

/// A line of chat is repeated only until the next, which may come before a distant pilot is due another message.
bool Router::is_expendable(Pilot& sender, const flightgear::MessageView& message, Time now) {
  if (message.is_position() && now < sender.chat_check_at) return true;
  sender.chat_check_at = now + chat_check_interval;
  const std::size_t line = message.is_position() ? std::hash<std::string>{}(read_chat(message)) : 0;
  if ((message.is_position() && line == sender.spread_chat) || !sender.chat_rate.take(now)) return true;
  if (message.is_position()) sender.spread_chat = line;
  return false;
}

void Router::send_to_pilots(const Pilot& sender, const world::Interest::Message& message, std::optional<double> stamp_s,
                            Time now, DatagramSink& out) {
  const bool visible = !sender.is_observer();
  const bool has_crowd = interest_.has_crowd();
  interest_.for_each_receiver(sender.slot, message, now, [&, visible, has_crowd](world::Slot slot) {
    Receiver& receiver = receivers_[slot];
    if (!(receiver.is_plain && visible) && !takes_message(slot, visible, stamp_s, now)) return;
    ++receiver.sent;
    // A few pilots by themselves gain nothing from batches, and need not queue behind a crowd.
    if (has_crowd && receiver.has_few_neighbours) return outbox.deliver_at_once(slot, out);
    outbox.deliver(slot, out);
  });
}

bool Router::takes_message(world::Slot slot, bool visible, std::optional<double> stamp_s, Time now) {
  const Receiver& receiver = receivers_[slot];
  if (receiver.has_own_clock && (timings_[slot].skipped_message == routed_ || stamp_s > timings_[slot].latest_stamp_s))
    return false;
  if (!receiver.is_local) {
    if (receiver.relay != no_peer) relays[receiver.relay].wanted = true;
    if (receiver.second_relay != no_peer) relays[receiver.second_relay].wanted = true;
    return false;
  }
  if (!visible) return false;
  if (receiver.sent >= receiver.max_sent || now > receiver.served_until) {
    ++withheld_;
    return false;
  }
  return !receiver.shares_endpoint || outlets_.take_copy(slot, routed_);
}

void Router::survey(const Pilot& pilot, Time now) {
  world::Interest::Sharers sharers{.all = outlets_.sharers(pilot.slot)};
  if (sharers.all > 1) {
    interest_.for_each_sender({pilot.latest.ecef_m, pilot.range_m}, [&](world::Slot other) {
      if (other != pilot.slot && outlets_.are_together(pilot.slot, other)) ++sharers.nearby;
    });
  }
  interest_.survey(pilot.slot, sharers, now);
  receivers_[pilot.slot].has_few_neighbours = interest_.has_few_neighbours(pilot.slot);
}

/// In a cluster a message can reach a relay from more than one server, and fgms would forward every copy.
bool Router::has_message(const Peer& relay, const Pilot& sender, const Origin& via) const {
  if (!via.in_cluster || !relay.endpoint) return false;
  if (served_relays.contains(*relay.endpoint)) return true;
  // A relay that has brought one of the cluster's own pilots was only echoing what it got from the cluster.
  if (via.is_vouched_for) return false;
  return sender.origin.endpoint == relay.endpoint || (sender.paths && sender.paths->contains(*relay.endpoint));
}

void Router::send_to_servers(Pilot& sender, const Origin& via, flightgear::Packet& packet, flightgear::Header header,
                             Time now, DatagramSink& out) {
  header.relayed = true;
  packet.set_header(header);
  const bool is_remote = via.presence == Presence::remote;
  const auto send = [&](Peer& peer) {
    if (!peer.endpoint || !sender.relayable || (is_remote && peer.endpoint == via.endpoint)) return;
    out.send(*peer.endpoint, packet.bytes());
    ++peer.sent;
  };
  for (Peer& crossfeed : crossfeeds) send(crossfeed);

  const bool announces = header.id == flightgear::MessageId::position && now >= sender.announce_at;
  if (announces) sender.announce_at = now + announcement_interval - announcement_margin;
  for (std::size_t i = 0; i < relays.size(); ++i) {
    const bool wanted = std::exchange(relays[i].wanted, false) || announces;
    const bool is_due = wanted && (!is_remote || settings_.hub) && !has_message(relays[i], sender, via);
    if (is_due && i != via.relay) send(relays[i]);
    relays[i].served = is_due || i == via.relay;
  }
}

}  // namespace flockwire::server::fg
