#pragma once

#include "base/reliability/congestion_window.hpp"
#include "base/reliability/round_trip.hpp"
#include "base/reliability/sent_ring.hpp"
#include "protocols/raknet/datagram.hpp"

namespace flockwire::raknet {

/// What one data datagram carried.
struct SentDatagram {
  Time sent{};
  std::size_t size = 0;
  bool lost = false;
  std::vector<Serial> reliable_numbers;
  /// The receipts that its unreliable messages asked for.
  std::vector<Serial> receipts;
};

/// Decides which sent datagrams have arrived and which are lost, and from that how much may be in flight.
///
/// A datagram is lost when it is NAKed, when a later one is acknowledged, or at a timeout. Once the path has been seen
/// to reorder, NAKs are ignored and an overtaken datagram gets that much longer (the idea of RFC 8985).
class LossDetector {
 public:
  class Observer {
   public:
    virtual ~Observer() = default;
    /// This can follow on_lost, if the datagram was only late.
    virtual void on_arrived(const SentDatagram& record, Time now) = 0;
    virtual void on_lost(const SentDatagram& record, Time now) = 0;
  };

  LossDetector(std::size_t mtu, Serial first, Duration ack_hold, Observer& observer);

  bool has_room() const;
  Serial next_number() const { return sent_.next(); }
  /// An empty record for datagram next_number(), to be filled and given to on_sent().
  SentDatagram& prepare(Time now);
  void on_sent(SentDatagram& record, std::size_t size);

  /// An ACK or a NAK. False if it is malformed.
  bool receive(ByteView datagram, Time now);
  void detect_losses(Time now);
  Time next_deadline() const;

  /// For a peer that must not get needless copies. From now on a late ACK calls for a probe, whose own ACK shows what
  /// is missing, and only the longest timeout counts as a loss.
  void start_probing() { probes_ = true; }
  /// When any datagram at all should be sent as a probe.
  Time next_probe() const;

  const reliability::RoundTrip& round_trip() const { return round_trip_; }
  const reliability::CongestionWindow& window() const { return window_; }

 private:
  void acknowledge(Time now);
  void lose(SentDatagram& record, Time now);
  void skip_settled();
  Time loss_deadline(const SentDatagram& record) const;

  Observer& observer_;
  /// How much longer than a stock peer the other end may hold an ACK.
  Duration ack_hold_;
  /// Lost datagrams stay for a while, so that a late acknowledgement is recognised.
  reliability::SentRing<SentDatagram> sent_;
  /// The oldest datagram that is neither acknowledged nor declared lost.
  Serial unsettled_;
  Serial newest_arrived_;
  reliability::RoundTrip round_trip_{std::chrono::milliseconds{100}};
  reliability::CongestionWindow window_;
  Duration reordering_{};
  unsigned timeouts_in_a_row_ = 0;
  Time last_timeout_ = Time::min();
  bool probes_ = false;
  Time last_sent_{};
  std::vector<Range> ranges_;
};

}  // namespace flockwire::raknet
