#include "tools/proxy/proxy.hpp"

#include "base/core/text.hpp"

#include <algorithm>
#include <cmath>

namespace flockwire::proxy {
namespace {

/// Only so many of the nearest proxies are echoed, so that each is echoed every few seconds.
constexpr std::size_t max_echoed_peers = 32;
/// With fewer messages, the fastest of them may still be far slower than the path allows.
constexpr std::uint64_t messages_before_echo = 10;
/// How far a clock that the user declares true may yet be off.
constexpr Duration declared_clock_uncertainty = std::chrono::milliseconds{2};

}  // namespace

Proxy::Proxy(const Endpoint& server, View view, presenter::FrameWatch::QueueProbe probe,
             std::optional<presenter::Release> release)
    : server_(server),
      view_(std::move(view)),
      feed_({std::bind_front(&Proxy::lead_for, this), std::bind_front(&Proxy::is_wingman, this), std::move(probe),
             release}) {}

void Proxy::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  const auto message = reader_.read(datagram);
  if (!message || message->header().relayed) {
    ++refused_;
    return;
  }
  if (from != server_) {
    const bool ours = message->is_position() ? feed_.receive_own(from, *message, now) : feed_.simulator() == from;
    if (ours) pass_own(*message, now, out);
    refused_ += ours ? 0 : 1;
    return;
  }
  link_.receive(*message, now);
  if (message->is_position()) {
    take_remote(*message, now);
  } else if (message->id() != flightgear::MessageId::pong && feed_.simulator()) {
    out.send(*feed_.simulator(), datagram);
  }
}

void Proxy::pass_own(const flightgear::MessageView& message, Time now, DatagramSink& out) {
  flightgear::Motion own = message.motion();
  // A program that does report an angular acceleration keeps it, and goes without a claim.
  if (!message.is_position() || own.angular_acceleration_radps2 != Vec3{0}) return out.send(server_, message.bytes());
  const Duration stamp = from_seconds(own.time_s);
  const Time sampled_at = feed_.clock().to_local(stamp);
  flightgear::LinkClaim claim{.sent_late = now - sampled_at, .echo = take_echo(own, now)};
  if (const auto round_trip = link_.round_trip()) claim.uplink = *round_trip / 2;
  if (utc_.uncertainty) claim.clock = {{sampled_at.time_since_epoch() + utc_.offset - stamp, *utc_.uncertainty}};
  flightgear::write_claim(claim, own);
  flightgear::Packet packet(message);
  packet.set_motion(own);
  out.send(server_, packet.bytes());
  if (on_delay_record && own_pacer_.is_due(stamp, sampled_at, now)) {
    on_delay_record(
        {feed_.own_callsign(), stamp, now - sampled_at, {.basis = motion::DelayEstimate::Basis::round_trip}}, now);
  }
}

std::optional<flightgear::LinkClaim::Echo> Proxy::take_echo(const flightgear::Motion& own, Time now) {
  std::optional<flightgear::LinkClaim::Echo> echo;
  PeerLink* longest_waiting = nullptr;
  std::size_t proxies = 0;
  for (const presenter::SimulatorFeed::Ranked& ranked : feed_.ranking()) {
    const auto& [callsign, pilot] = *ranked.entry;
    PeerLink& link = peers_[callsign].link;
    const auto lateness = link.claim() ? lateness_of(pilot) : std::nullopt;
    if (!lateness) continue;
    if (++proxies > max_echoed_peers) break;
    if (longest_waiting != nullptr && longest_waiting->echoed_at <= link.echoed_at) continue;
    longest_waiting = &link;
    echo = {{flightgear::peer_tag(callsign, own), *lateness}};
  }
  if (longest_waiting != nullptr) longest_waiting->echoed_at = now;
  return echo;
}

std::optional<Duration> Proxy::lateness_of(const presenter::RemotePilot& pilot) const {
  if (!feed_.simulator() || pilot.meter().received() < messages_before_echo) return std::nullopt;
  const Duration stamp = pilot.sample().stamp;
  return flightgear::unwrapped(feed_.clock().to_stamp(pilot.clock().to_local(stamp)) - stamp);
}

void Proxy::take_remote(const flightgear::MessageView& message, Time now) {
  presenter::RemotePilot* pilot = feed_.receive(std::make_shared<presenter::IndexedMessage>(message), now);
  if (pilot == nullptr) return;
  if (peers_.size() > 2 * presenter::SimulatorFeed::max_pilots) {
    std::erase_if(peers_, [this](const auto& entry) { return !feed_.pilots().contains(entry.first); });
  }
  const std::string callsign(message.full_callsign());
  Peer& peer = peers_[callsign];
  peer.link.receive(message.motion(), feed_.own_callsign(), lateness_of(*pilot), now);
  feed_.review(callsign, *pilot);
  if (!on_delay_record) return;
  const Duration stamp = pilot->sample().stamp;
  const motion::DelayEstimate estimate = delay_of(callsign, *pilot);
  const Time sampled_at = pilot->clock().to_local(stamp) - estimate.delay;
  if (peer.pacer.is_due(stamp, sampled_at, now)) on_delay_record({callsign, stamp, now - sampled_at, estimate}, now);
}

void Proxy::advance(Time now, DatagramSink& out) {
  feed_.advance(now, out);
  if (now < link_.next_ping()) return;
  out.send(server_, link_.take_ping(now, feed_.own_callsign().empty() ? "proxy" : feed_.own_callsign()).bytes());
}

Time Proxy::next_deadline() const {
  return std::min(feed_.next_deadline(), link_.next_ping());
}

void Proxy::set_view(View view) {
  view_ = std::move(view);
  feed_.review();
}

bool Proxy::has_proxy(std::string_view callsign) const {
  const auto peer = peers_.find(callsign);
  return peer != peers_.end() && peer->second.link.claim();
}

motion::DelayEstimate Proxy::delay_of(std::string_view callsign, const presenter::RemotePilot& pilot) const {
  const Duration ours = link_.round_trip().value_or(Duration{}) / 2;
  // Pilots tend to choose a server that is as near to them as it is to their friends.
  motion::DelayEvidence evidence{.known_part = ours, .guess = ours};
  for (const auto& [name, typed] : view_.delays) {
    if (!evidence.typed && equal_ignoring_case(name, trim(callsign))) evidence.typed = typed;
  }
  std::optional<flightgear::LinkClaim> claim;
  if (const auto peer = peers_.find(callsign); peer != peers_.end()) {
    claim = peer->second.link.claim();
    evidence.round_trip = peer->second.link.round_trip();
    evidence.claimed = claim ? claim->uplink : std::nullopt;
  }
  const Duration stamp = pilot.sample().stamp;
  evidence.by_clock =
      flightgear::delay_by_clocks(stamp, pilot.clock().to_local(stamp).time_since_epoch() + utc_.offset, claim);
  const bool declared = presenter::names(view_.true_clocks, callsign);
  if (declared || (utc_.uncertainty && claim && claim->clock)) {
    const Duration theirs = claim && claim->clock ? claim->clock->uncertainty : declared_clock_uncertainty;
    evidence.clock_uncertainty =
        from_seconds(std::hypot(to_seconds(theirs), to_seconds(utc_.uncertainty.value_or(declared_clock_uncertainty))));
  }
  return motion::weigh(evidence);
}

bool Proxy::is_wingman(std::string_view callsign) const {
  return presenter::names(view_.wingmen, callsign);
}

std::optional<Duration> Proxy::lead_for(std::string_view callsign, const presenter::RemotePilot& pilot) const {
  const bool nearby = feed_.distance_m(pilot) < view_.within_m * (pilot.lead() ? presenter::leaving_distance : 1);
  const bool present = view_.present == Present::everyone || (view_.present == Present::nearby && nearby) ||
                       (view_.present != Present::nobody && is_wingman(callsign));
  return present ? std::optional(delay_of(callsign, pilot).delay) : std::nullopt;
}

}  // namespace flockwire::proxy
