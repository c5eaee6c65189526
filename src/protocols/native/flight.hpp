#pragma once

#include "base/reliability/congestion_window.hpp"
#include "base/reliability/round_trip.hpp"
#include "protocols/native/outbox.hpp"
#include "protocols/native/snapshot_sender.hpp"

namespace flockwire::native {

/// How long a receiver waits for a packet of its own to carry an acknowledgement.
inline constexpr Duration ack_hold = std::chrono::milliseconds{5};

/// Which of the latest 64 packets were taken in whole. It starts every packet.
struct Acks {
  /// One past the newest such packet.
  Serial next = 0;
  /// Bit i is set if packet next - 1 - i is not among them.
  std::uint64_t missing = 0;
  /// How long ago the newest arrived.
  Duration held{};

  void add(Serial number);
  void write(wire::ByteWriter& out) const;
  /// Fails the reader if they name a packet beyond the `sent` that there have been.
  static Acks read(wire::ByteReader& in, Serial sent);
};

/// Follows each packet until it is acknowledged or lost, and tells the senders of what it carried.
class Flight {
 public:
  struct Cargo {
    std::vector<ChunkName> chunks;
    CarriedRecords snapshot;
  };

  Flight(Outbox& outbox, SnapshotSender& snapshots) : outbox_(outbox), snapshots_(snapshots) {}

  Serial next_number() const { return packets_.next(); }
  bool window_open() const { return window_.open(); }
  /// Uses up next_number(). Null `cargo` is a packet that needs no acknowledgement; otherwise it is left empty.
  void on_sent(Cargo* cargo, std::size_t bytes, Time now);
  void on_acks(const Acks& acks, Time now);
  void detect_losses(Time now);
  Time next_deadline() const;

  reliability::RoundTrip& round_trip() { return round_trip_; }
  const reliability::RoundTrip& round_trip() const { return round_trip_; }
  double loss() const { return loss_; }

 private:
  struct Packet {
    Time sent{};
    std::size_t bytes = 0;
    Cargo cargo;
  };

  Duration timeout() const;
  void give_up_oldest();
  void skip_settled();
  void count(bool lost) { loss_ += ((lost ? 1 : 0) - loss_) / 256; }

  Outbox& outbox_;
  SnapshotSender& snapshots_;
  reliability::SentRing<Packet> packets_{4096};
  /// Packets before this one count as lost. They are kept a while, since a late acknowledgement still teaches.
  Serial oldest_awaited_ = 0;
  reliability::RoundTrip round_trip_;
  reliability::CongestionWindow window_;
  double loss_ = 0;
  Time last_acked_{};
  unsigned lost_in_a_row_ = 0;
  bool outage_ = false;
};

}  // namespace flockwire::native
