#pragma once

#include <flockwire/core/node.hpp>

#include "protocols/raknet/loss_detector.hpp"
#include "protocols/raknet/send_queue.hpp"

#include <deque>

namespace flockwire::raknet {

struct ResendPolicy {
  /// How much longer than a stock peer the other end may hold an ACK.
  Duration ack_hold{};
  /// As in PeerOptions.
  bool repeats_when_lossy = true;
  /// Whether the peer recognises copies only of whole ordered messages. It delivers any other copy a second time, or
  /// keeps it for ever if it is a fragment.
  bool avoids_copies = false;
};

/// One direction of a connection: packs frames into datagrams, and resends the reliable ones until they have arrived.
class Sender final : LossDetector::Observer {
 public:
  /// Every counter starts at the queue's `first_serial`, which is zero on the wire.
  Sender(const SendQueueSetup& setup, const ResendPolicy& policy);
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;

  Result<void, SendError> send(const RawMessage& message, const SendOptions& options, Time now) {
    return queue_.push(message, options, now, receipts_);
  }
  /// A short unreliable message that leaves first in the next flush, whatever the congestion: a ping or a pong, which
  /// is worthless if it waits. Dropped if many are waiting.
  void send_urgent(ByteView message);

  /// An ACK or a NAK. False if it is malformed.
  bool receive(ByteView datagram, Time now) { return loss_detector_.receive(datagram, now); }
  void flush(Time now, const Endpoint& to, DatagramSink& out);
  Time next_deadline() const { return loss_detector_.next_deadline(); }

  /// Call once pings may be sent, and from then on send one at next_probe().
  void allow_probes() {
    if (policy_.avoids_copies) loss_detector_.start_probing();
  }
  Time next_probe() const { return loss_detector_.next_probe(); }

  /// Nothing is queued, and everything reliable has arrived.
  bool drained() const { return queue_.empty() && unacknowledged_.empty(); }
  /// Since when one reliable frame has been the oldest that is unacknowledged; `never` if there is none. Later frames
  /// do not count, since they may be small enough for a path that drops this one.
  Time stalled_since() const { return stalled_since_; }

  Receipts& receipts() { return receipts_; }
  ConnectionStats stats() const;

 private:
  struct ReliableFrame {
    Bytes encoded;
    Serial receipt = Receipts::none;
    std::size_t lane = 0;
    unsigned copies_in_flight = 0;
    bool repeatable = true;
  };

  void on_arrived(const SentDatagram& record, Time now) override;
  void on_lost(const SentDatagram& record, Time now) override;

  bool has_frames_to_send();
  void add_resends(wire::ByteWriter& datagram, SentDatagram& record);
  void add_new_frames(wire::ByteWriter& datagram, SentDatagram& record);
  void add_repeats(wire::ByteWriter& datagram, SentDatagram& record);
  static void add_copy(Serial number, ReliableFrame& frame, wire::ByteWriter& datagram, SentDatagram& record);

  std::size_t max_datagram_bytes_;
  ResendPolicy policy_;
  SendQueue queue_;
  Receipts receipts_;
  LossDetector loss_detector_;
  reliability::SentRing<ReliableFrame> unacknowledged_;
  std::deque<Serial> resends_;
  /// The frames of the previous datagram, if that was a small one.
  std::vector<Serial> repeats_;
  Bytes urgent_;
  Time lossy_until_ = Time::min();
  Time stalled_since_ = never;
  ConnectionStats totals_;
};

}  // namespace flockwire::raknet
