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
  void seat(const Pilot& pilot);
  void unseat(const Pilot& pilot);
  void prefetch_for(const Pilot& sender) const { neighbours_.prefetch_for(sender.slot); }
  void route(Pilot& sender, const flightgear::MessageView& message, Time now, DatagramSink& out);

  std::uint64_t sent_to(const Pilot& pilot) const { return seats_[pilot.slot].sent; }
  /// Datagrams kept from pilots on probation, and from distant ones.
  std::uint64_t withheld() const { return withheld_; }
  std::uint64_t thinned() const { return thinned_; }

  Outbox outbox;
  std::vector<Peer> relays;
  std::vector<Peer> crossfeeds;

 private:
  /// All that is read of a receiver for each message, in one cache line.
  struct Seat {
    Vec3 position_m{0};
    double range_m2 = 0;
    /// On probation, it is sent nothing after this time, or beyond this count.
    Time served_until = never;
    std::uint64_t max_sent = 0;
    std::uint64_t sent = 0;
    PeerIndex relay = no_peer;
    bool is_local = false;
  };

  double nearness_m2(Pilot& sender, bool is_position, Time now) const;
  void offer_to_neighbours(const Pilot& sender, double near_m2, Time now, DatagramSink& out);
  void send_to_servers(Pilot& sender, flightgear::Packet& packet, flightgear::Header header, Time now,
                       DatagramSink& out);

  const Settings& settings_;
  Neighbours neighbours_;
  std::vector<Seat> seats_;
  std::uint64_t withheld_ = 0;
  std::uint64_t thinned_ = 0;
};

}  // namespace flockwire::server::fg
