#include "tools/proxy/proxy.hpp"

#include "base/core/text.hpp"

#include <algorithm>

namespace flockwire::proxy {

Proxy::Proxy(const Endpoint& server, View view)
    : server_(server), view_(std::move(view)), feed_(std::bind_front(&Proxy::lead_for, this)) {}

void Proxy::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  const auto message = flightgear::MessageView::parse(datagram);
  if (!message || message->header().relayed) {
    ++refused_;
    return;
  }
  if (from != server_) {
    const bool ours = message->is_position() ? feed_.receive_own(from, *message, now) : feed_.simulator() == from;
    if (ours) out.send(server_, datagram);
    refused_ += ours ? 0 : 1;
    return;
  }
  link_.receive(*message, now);
  if (message->is_position()) {
    feed_.receive(*message, now);
  } else if (message->id() != flightgear::MessageId::pong && feed_.simulator()) {
    out.send(*feed_.simulator(), datagram);
  }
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

motion::DelayEstimate Proxy::delay_of(std::string_view callsign, const presenter::RemotePilot& pilot) const {
  const Duration stamp = pilot.newest_stamp();
  motion::DelayEvidence evidence{
      .own_part = link_.round_trip().value_or(Duration{}) / 2,
      .by_clock = motion::lateness_by_utc(stamp, pilot.clock().to_local(stamp).time_since_epoch() + utc_offset_)};
  for (const auto& [name, typed] : view_.delays) {
    if (!evidence.typed && equal_ignoring_case(name, callsign)) evidence.typed = typed;
  }
  return motion::weigh(evidence);
}

std::optional<Duration> Proxy::lead_for(std::string_view callsign, const presenter::RemotePilot& pilot) const {
  const bool wingman = std::any_of(view_.wingmen.begin(), view_.wingmen.end(),
                                   [callsign](const std::string& name) { return equal_ignoring_case(name, callsign); });
  // Leaving takes a little more distance than entering, so that a pilot on the edge does not go back and forth.
  const bool nearby = feed_.distance_m(pilot) < view_.within_m * (pilot.lead() ? 1.2 : 1);
  const bool present = view_.present == Present::everyone || (view_.present == Present::nearby && nearby) ||
                       (view_.present != Present::nobody && wingman);
  return present ? std::optional(delay_of(callsign, pilot).delay) : std::nullopt;
}

}  // namespace flockwire::proxy
