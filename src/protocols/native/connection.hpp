#pragma once

#include "base/reliability/replay_window.hpp"
#include "protocols/native/datagrams.hpp"
#include "protocols/native/flight.hpp"
#include "protocols/native/inbox.hpp"

namespace flockwire::native {

/// How long queued messages get to arrive when either side chooses to leave.
inline constexpr Duration parting_patience = std::chrono::seconds{1};
/// Pings go once a second, so a shorter timeout would end an idle connection.
inline constexpr double min_timeout_s = 2;
inline constexpr double max_timeout_s = 86400;

/// The answer to a ping.
struct ClockReading {
  Time asked{};
  /// The peer's clock as it answered, and how long it had held the question.
  Duration stamp{};
  Duration held{};
};

/// The encrypted packets between two sides that have shaken hands. It is the same for a server and a client.
class Connection {
 public:
  class Listener : public Inbox::Listener, public SnapshotReceiver::Listener {
   public:
    /// While not, such frames go unacknowledged and so come again. The control channel is always heard.
    virtual bool takes_snapshots() const = 0;
    virtual bool takes_messages() const = 0;
    virtual void on_clock(const ClockReading& reading) = 0;
  };

  struct Setup {
    ConnectionId id = 0;
    SessionKeys keys;
    Endpoint peer;
    /// Whether to follow the peer to a new address, once it has answered there.
    bool follows_peer = false;
    Duration timeout{};
    std::size_t max_sent_message_bytes = 0;
    std::size_t max_received_message_bytes = 0;
  };

  Connection(const Setup& setup, Listener& listener, Counters& counters, Time now);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out);
  /// Runs timers, and sends all that is waiting as far as the congestion window allows.
  void flush(Time now, DatagramSink& out);
  Time next_deadline() const;

  /// `message` is an encoded payload.
  Result<> send(ByteView message, Delivery delivery);
  /// Closes the connection if the peer has left too much unacknowledged.
  void send_control(ByteView message);
  void ping() { ping_due_ = true; }
  SnapshotSender& snapshots() { return snapshots_; }
  const SnapshotSender& snapshots() const { return snapshots_; }
  SnapshotReceiver& replicas() { return replicas_; }

  /// Tells the peer once the queued messages are acknowledged, or after `patience`.
  void close(std::string_view reason, Duration patience);
  bool has_data_under_way() const { return snapshots_.pending() || flight_.next_deadline() != never; }
  bool open() const { return phase_ == Phase::open; }
  bool closed() const { return phase_ == Phase::closed; }
  const std::string& reason() const { return reason_; }

  ConnectionId id() const { return setup_.id; }
  const Endpoint& peer() const { return setup_.peer; }
  LinkStats stats() const;

 private:
  enum class Phase : std::uint8_t { open, draining, closed };
  struct Draft;
  struct Ping {
    std::uint64_t echo = 0;
    Time arrival{};
  };
  /// An address that the peer seems to have moved to.
  struct Candidate {
    Endpoint address;
    Token token{};
    /// Received from there less sent there, so that a forged source gains an attacker nothing.
    std::size_t credit_bytes = 0;
    Time next_challenge{};
  };

  Intake read_frame(wire::ByteReader& in, Time now, bool& wants_ack);
  Intake read_message(std::uint8_t first, wire::ByteReader& in);
  void read_pong(wire::ByteReader& in, Time now);
  void probe_path(const Endpoint& from, std::size_t bytes, Time now, DatagramSink& out);

  Time data_deadline() const;
  Time signal_deadline() const;
  void start(Draft& draft, Time now);
  void write_signals(wire::ByteWriter& out, Time now);
  void write_data(wire::ByteWriter& out, Time now);
  void send_packet(Time now, DatagramSink& out);
  void transmit(Draft& draft, bool has_data, const Endpoint& to, Time now, DatagramSink& out);
  void say_goodbye(Time now, DatagramSink& out);

  Setup setup_;
  Listener& listener_;
  Counters& counters_;

  Outbox outbox_;
  Inbox inbox_;
  SnapshotSender snapshots_;
  SnapshotReceiver replicas_;
  Flight flight_{outbox_, snapshots_};
  Flight::Cargo cargo_;
  bool snapshots_turn_ = false;

  reliability::ReplayWindow<1024> seen_;
  Acks acks_;
  Time newest_arrival_{};
  Time ack_due_ = never;
  unsigned unacknowledged_ = 0;

  bool ping_due_ = false;
  std::optional<Ping> ping_;
  std::optional<Token> path_challenge_;
  std::optional<Candidate> candidate_;

  Phase phase_ = Phase::open;
  std::string reason_;
  Duration patience_{};
  std::optional<Time> drain_until_;
  Time heard_;
  std::uint64_t packets_received_ = 0;
  std::uint64_t bytes_sent_ = 0;
  std::uint64_t bytes_received_ = 0;
};

}  // namespace flockwire::native
