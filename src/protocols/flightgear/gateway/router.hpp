#pragma once

#include "protocols/flightgear/gateway/outbox.hpp"
#include "protocols/flightgear/gateway/pilot.hpp"

namespace flockwire::server::fg {

/// Decides who gets each accepted message: pilots in range, relays and crossfeeds.
class Router {
 public:
  /// `settings` must outlive it; call configure() after they change.
  explicit Router(const Settings& settings) : settings_(settings) {}
  void configure();

  /// Takes note of a pilot's origin, position and range.
  void place(const Pilot& pilot);
  void remove(const Pilot& pilot);
  /// The sender must have been placed. `via` is where this message came from, and it is never sent back there.
  void route(Pilot& sender, const Origin& via, const flightgear::MessageView& message, Time now, DatagramSink& out);

  std::uint64_t sent_to(const Pilot& pilot) const { return receivers_[pilot.slot].sent; }
  /// Datagrams kept from pilots on probation, and from distant ones.
  std::uint64_t withheld() const { return withheld_; }
  std::uint64_t thinned() const { return interest_.thinned(); }

  Outbox outbox;
  std::vector<Peer> relays;
  std::vector<Peer> crossfeeds;

 private:
  /// About FlightGear's default of 100 nautical miles.
  static constexpr double usual_range_m = 200e3;

  /// All that is read of a receiver for each message, kept apart from its Pilot so that a crowd fits the cache.
  struct Receiver {
    /// On probation, it is sent nothing after this time, or beyond this count.
    Time served_until = never;
    std::uint64_t max_sent = 0;
    std::uint64_t sent = 0;
    PeerIndex relay = no_peer;
    PeerIndex second_relay = no_peer;
    bool is_local = false;
  };

  void send_to_pilots(const Pilot& sender, bool is_position, Time now, DatagramSink& out);
  void send_to_servers(Pilot& sender, const Origin& via, flightgear::Packet& packet, flightgear::Header header,
                       Time now, DatagramSink& out);

  const Settings& settings_;
  world::Interest interest_{usual_range_m};
  std::vector<Receiver> receivers_;
  std::uint64_t withheld_ = 0;
};

}  // namespace flockwire::server::fg
