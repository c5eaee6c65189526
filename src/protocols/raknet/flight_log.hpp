#pragma once

#include "base/reliability/congestion_window.hpp"
#include "base/reliability/round_trip.hpp"
#include "base/reliability/sent_ring.hpp"
#include "protocols/raknet/datagram.hpp"

namespace flockwire::raknet {

/// What one data datagram carried.
struct Flight {
  Time sent{};
  std::size_t size = 0;
  bool lost = false;
  std::vector<Serial> reliable_numbers;
  /// Those of its unreliable messages.
  std::vector<Serial> receipts;
};

/// Decides which sent datagrams have arrived and which are lost, and from that how much may be in flight.
///
/// A datagram is lost when it is NAKed, when a later one is acknowledged, or at a timeout. Once the path has been seen
/// to reorder, NAKs are ignored and an overtaken datagram gets that much longer (the idea of RFC 8985).
class FlightLog {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    /// It can follow on_lost, if that verdict was hasty.
    virtual void on_arrived(const Flight& flight, Time now) = 0;
    virtual void on_lost(const Flight& flight, Time now) = 0;
  };

  FlightLog(std::size_t mtu, Serial first, Observer& observer);

  bool has_room() const;
  Serial next_number() const { return flights_.next(); }
  /// An empty record for datagram next_number(), to be filled and given to launch().
  Flight& prepare(Time now);
  void launch(Flight& flight, std::size_t size);

  /// An ACK or a NAK. False if it is malformed.
  bool receive(ByteView datagram, Time now);
  void detect_losses(Time now);
  Time next_deadline() const;

  const reliability::RoundTrip& round_trip() const { return round_trip_; }
  const reliability::CongestionWindow& window() const { return window_; }

 private:
  void acknowledge(Time now);
  void lose(Flight& flight, Time now);
  void skip_settled();
  Time verdict_due(const Flight& flight) const;

  Observer& observer_;
  /// Lost flights stay for a while, so that a late acknowledgement is recognised.
  reliability::SentRing<Flight> flights_;
  /// The oldest flight with no verdict.
  Serial unsettled_;
  Serial newest_arrived_;
  reliability::RoundTrip round_trip_{std::chrono::milliseconds{100}};
  reliability::CongestionWindow window_;
  Duration reordering_{};
  unsigned timeouts_in_a_row_ = 0;
  Time last_timeout_ = Time::min();
  std::vector<Range> ranges_;
};

}  // namespace flockwire::raknet
