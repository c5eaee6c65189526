#pragma once

#include "base/reliability/pause_grace.hpp"
#include "protocols/native/inbox.hpp"
#include "protocols/native/loss_detector.hpp"
#include "protocols/native/packet_cipher.hpp"
#include "protocols/native/path_mtu.hpp"
#include "protocols/native/path_validator.hpp"
#include "protocols/native/pinger.hpp"
#include "protocols/native/snapshot_receiver.hpp"

namespace flockwire::native {

/// Pings go once a second, so a shorter timeout would end an idle connection.
inline constexpr double min_timeout_s = 2;
inline constexpr double max_timeout_s = 86400;

/// For closing a connection whose peer has sent `what` against the protocol's rules.
inline Error violation(std::string_view what) {
  return {std::string(what) + " broke the protocol's rules", ErrorCode::protocol_violation};
}

/// The encrypted packets between two sides that have completed the handshake, for a server and a client alike. It
/// passes each frame that arrives to the part that handles it, and fills each packet that leaves from those parts.
class Connection {
 public:
  struct Setup {
    ConnectionId id = 0;
    SessionKeys keys;
    /// Where the peer is at first.
    Endpoint peer;
    Duration timeout{};
    /// The server's limit on reliable messages.
    std::size_t max_message_bytes = 0;
    /// Only a server follows its peer to a new address, and holds its peer to the limit on messages.
    bool is_server = false;
  };

  Connection(const Setup& setup, Listener& listener, Counters& counters, Time now);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// The peer knows the extensions to release 0.1.
  void extend() {
    extended_ = true;
    snapshots_.extend();
  }
  bool extended() const { return extended_; }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out);
  /// Runs timers, and sends all that is waiting as far as the congestion window allows.
  void flush(Time now, DatagramSink& out);
  Time next_deadline() const;

  /// `message` is an encoded payload.
  Result<> send(ByteView message, const Delivery& delivery);
  /// Closes the connection if the peer has left too much unacknowledged.
  void send_control(ByteView message);
  /// Sends a ticks frame with the next packet, whatever the congestion window says. It replaces one that is waiting.
  void send_ticks(Bytes body) { ticks_ = std::move(body); }
  std::size_t control_backlog() const { return outbox_.backlog(control_channel); }
  Acks acks(Time now) const { return acks_.current(now); }
  void ping() { pinger_.ping(); }
  SnapshotSender& snapshots() { return snapshots_; }
  bool has_lost_snapshots() const { return snapshots_.needs_round(); }
  SnapshotReceiver& replicas() { return replicas_; }

  /// Tells the peer once the queued messages are acknowledged, or after `linger`.
  void close(const Error& reason, Duration linger = {});
  bool has_data_under_way() const { return snapshots_.pending() || losses_.next_deadline() != never; }
  bool open() const { return phase_ == Phase::open; }
  bool closed() const { return phase_ == Phase::closed; }
  const Error& reason() const { return reason_; }
  std::size_t undelivered_bytes() const { return outbox_.undelivered_bytes(); }

  ConnectionId id() const { return setup_.id; }
  const Endpoint& peer() const { return path_.peer(); }
  LinkStats stats() const;

 private:
  enum class Phase : std::uint8_t { open, draining, closed };

  FrameResult read_frame(wire::ByteReader& in, Time now, bool& wants_ack);
  void read_close(wire::ByteReader& in);

  bool has_snapshot() const { return open() && snapshots_.pending(); }
  /// When messages or a snapshot are next due, and when frames that need no acknowledgement are.
  Time data_deadline() const;
  Time signal_deadline() const {
    return pinger_.pending() || path_.pending() || !ticks_.empty() ? Time::min() : acks_.next_deadline();
  }
  Time silence_deadline() const { return grace_.extend(stats_.heard_at + setup_.timeout); }
  void write_data(wire::ByteWriter& out, Time now);
  void send_packet(Time now, DatagramSink& out);
  void send_probe(Time now, DatagramSink& out);
  void transmit(PacketDraft& draft, bool has_data, const Endpoint& to, Time now, DatagramSink& out);
  void send_close(Time now, DatagramSink& out);

  Setup setup_;
  Listener& listener_;
  Counters& counters_;

  PacketCipher cipher_{setup_.keys};
  PathValidator path_{setup_.peer};
  AckTracker acks_;
  Pinger pinger_;
  Bytes ticks_;
  Outbox outbox_;
  Inbox inbox_;
  SnapshotSender snapshots_;
  SnapshotReceiver replicas_;
  PathMtu mtu_;
  LossDetector losses_{outbox_, snapshots_, mtu_};
  /// What the packet that is being written carries.
  LossDetector::Contents contents_;
  bool snapshots_turn_ = false;
  bool extended_ = false;

  Phase phase_ = Phase::open;
  Error reason_;
  Duration linger_{};
  std::optional<Time> drain_until_;
  reliability::PauseGrace grace_;
  LinkStats stats_;
};

}  // namespace flockwire::native
