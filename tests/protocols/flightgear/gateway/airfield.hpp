#pragma once

#include "protocols/flightgear/gateway/server.hpp"

#include <flockwire/geodesy/geodesy.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace flockwire::server::fg {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline Endpoint host(std::uint8_t number, std::uint16_t port = 5000) {
  return {Address::v4({192, 0, 2, number}), port};
}

/// A pilot at rest, `east_nm` along a straight line.
struct Flyer {
  std::string callsign;
  Endpoint at;
  double east_nm = 0;
  std::uint32_t range_field = 100;
  bool relayed = false;
  double clock_offset_s = 0;
  std::string model = "Aircraft/ufo/Models/ufo.xml";

  flightgear::Packet message(Time now) const {
    return {{.relayed = relayed, .range_field = range_field, .callsign = flightgear::Callsign::full(callsign)},
            model,
            {.time_s = to_seconds(now.time_since_epoch()) + clock_offset_s,
             .ecef_m = {6.38e6, east_nm * geo::metres_per_nautical_mile, 0}}};
  }
};

/// A server in virtual time, and all that it sends.
class Airfield : public testing::Test, public DatagramSink {
 protected:
  void send(const Endpoint& to, ByteView datagram) override { sent[to].emplace_back(datagram.begin(), datagram.end()); }

  void wait(Duration span) {
    const Time end = now + span;
    while (server.next_deadline() <= end) {
      now = std::max(now, server.next_deadline());
      server.advance(now, *this);
    }
    now = end;
  }

  void deliver(const Endpoint& from, ByteView datagram) {
    server.receive(from, datagram, now, *this);
    server.advance(now, *this);
  }

  /// Each sends ten messages a second. Only what is sent during the call is kept.
  void fly(const std::vector<Flyer>& flyers, Duration span = 1s) {
    sent.clear();
    for (const Time end = now + span; now < end; wait(100ms)) {
      for (const Flyer& flyer : flyers) deliver(flyer.at, flyer.message(now).bytes());
    }
  }

  /// Lets them all join first.
  void fly_settled(const std::vector<Flyer>& flyers, Duration span = 1s) {
    fly(flyers, 500ms);
    fly(flyers, span);
  }

  std::size_t copies(std::string_view callsign, const Endpoint& to) {
    return static_cast<std::size_t>(std::count_if(sent[to].begin(), sent[to].end(), [&](const Bytes& datagram) {
      return flightgear::MessageView::parse(datagram)->full_callsign() == callsign;
    }));
  }

  flightgear::Message last_to(const Endpoint& to) { return *flightgear::decode(sent[to].at(sent[to].size() - 1)); }

  Report report() const {
    Report made{.detail = Detail::participants};
    server.report(made, now);
    return made;
  }

  double dropped(const std::string& reason) const {
    for (const Metric& metric : report().metrics) {
      if (metric.labels == Metric::Labels{{"reason", reason}}) return metric.value;
    }
    throw std::invalid_argument(reason);
  }

  Time now{1000s};
  world::World world;
  Bans bans;
  Access access;
  Refusals refusals;
  Log log;
  Server server{{world, bans, access, refusals, log}, {}};
  std::map<Endpoint, std::vector<Bytes>> sent;

  Flyer alpha{"ALPHA", host(1)};
  Flyer bravo{"BRAVO", host(2), 1};
};

}  // namespace flockwire::server::fg
