#pragma once

#include "base/reliability/congestion_window.hpp"
#include "base/reliability/round_trip.hpp"
#include "protocols/native/acks.hpp"
#include "protocols/native/outbox.hpp"
#include "protocols/native/path_mtu.hpp"
#include "protocols/native/snapshot_sender.hpp"

namespace flockwire::native {

/// Follows each packet until it is acknowledged or lost, and reports that to the senders of what it carried. It also
/// keeps the round trip and the congestion window.
class LossDetector {
 public:
  struct Contents {
    std::vector<ChunkId> chunks;
    CarriedRecords snapshot;
  };

  LossDetector(Outbox& outbox, SnapshotSender& snapshots, PathMtu& mtu)
      : outbox_(outbox), snapshots_(snapshots), mtu_(mtu) {}

  Serial next_number() const { return packets_.next(); }
  bool window_open() const { return window_.open(); }
  /// Uses up next_number(). Null `contents` is a packet that needs no acknowledgement; otherwise it is left empty.
  void on_sent(Contents* contents, std::size_t bytes, Time now);
  void on_acks(const Acks& acks, Time now);
  void detect_losses(Time now);
  Time next_deadline() const;

  reliability::RoundTrip& round_trip() { return round_trip_; }
  const reliability::RoundTrip& round_trip() const { return round_trip_; }
  double loss() const { return loss_; }

 private:
  static constexpr std::size_t max_tracked_packets = 4096;
  static constexpr double loss_averaging_packets = 256;

  struct Packet {
    Time sent{};
    std::size_t bytes = 0;
    Contents contents;
  };

  Duration timeout() const;
  void give_up_oldest();
  void skip_settled();
  void count(bool lost) { loss_ += ((lost ? 1 : 0) - loss_) / loss_averaging_packets; }

  Outbox& outbox_;
  SnapshotSender& snapshots_;
  PathMtu& mtu_;
  reliability::SentRing<Packet> packets_{max_tracked_packets};
  /// Packets before this one count as lost. They are kept a while, since a late acknowledgement still
  /// saves a resend.
  Serial oldest_awaited_ = 0;
  reliability::RoundTrip round_trip_;
  reliability::CongestionWindow window_;
  double loss_ = 0;
  Time last_acked_{};
  unsigned lost_in_a_row_ = 0;
  bool outage_ = false;
};

}  // namespace flockwire::native
