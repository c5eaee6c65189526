#pragma once

// One connection's state machine, which joins a Sender, a Receiver, an AckQueue and a ClockSync.

#include <flockwire/raknet/options.hpp>

#include "base/reliability/pause_grace.hpp"
#include "protocols/raknet/ack_queue.hpp"
#include "protocols/raknet/clock_sync.hpp"
#include "protocols/raknet/control.hpp"
#include "protocols/raknet/receiver.hpp"
#include "protocols/raknet/sender.hpp"

namespace flockwire::raknet {

/// What a Connection needs from its Peer. These calls may in turn call send(), close() and abort().
class ConnectionHost {
 public:
  virtual ~ConnectionHost() = default;
  virtual void connected(const ConnectionInfo& connection) = 0;
  virtual void deliver(const Envelope& envelope) = 0;
  virtual void settled(const Receipt& receipt) = 0;
  /// Called once, whether or not connected() was.
  virtual void ended(const ConnectionInfo& connection, DisconnectReason reason, bool was_connected) = 0;

  PeerOptions options;
  Guid guid{};
  PeerCounters counters;
};

/// Where the counters of new connections start. RakNet requires zero. Tests whose two ends share a thread raise it, to
/// reach the 24-bit wrap without sending 17 million messages first.
inline thread_local Serial default_first_serial = 0;

/// What the offline half of the handshake has agreed.
struct ConnectionSetup {
  /// A client learns `self` later.
  ConnectionInfo info;
  bool is_client = false;
  /// The password that a client offers.
  std::string password;
  bool paces_fragments = true;
  Serial first_serial = default_first_serial;
};

/// The life of one connection, from open reply 2 on.
class Connection final : DeliverySink {
 public:
  Connection(ConnectionHost& host, const ConnectionSetup& setup, Time now);

  void receive(ByteView datagram, Time now, DatagramSink& out);
  void advance(Time now, DatagramSink& out);
  /// As of the last advance(), which must also follow receive(), send(), close() and abort().
  Time next_deadline() const;

  Result<void, SendError> send(const RawMessage& message, const SendOptions& options);
  /// Delivers what is queued, then says goodbye.
  void close();
  /// Ends at the next advance(), without delivering.
  void abort(DisconnectReason reason);

  const ConnectionInfo& info() const { return info_; }
  ConnectionStats stats() const;
  bool awaits_request() const { return state_ == State::awaiting_request; }
  /// Between the host's connected() and ended().
  bool is_connected() const { return announced_ && !has_ended(); }
  /// It may still linger, to repeat its last acknowledgement.
  bool has_ended() const { return state_ >= State::lingering; }
  bool is_gone() const { return state_ == State::gone; }

 private:
  enum class State : std::uint8_t {
    awaiting_request,
    awaiting_confirmation,
    requesting,
    /// Until the server has our confirmation, a stock one would deliver our timestamps unshifted.
    confirming,
    open,
    draining,
    /// Our last message, a goodbye or a refusal, is on its way.
    leaving,
    lingering,
    gone,
  };

  void receive_data(ByteView datagram, DatagramSink& out);
  void deliver(const Delivery& delivery) override;
  bool is_admitted() const;
  bool is_deliverable(BitView message) const;
  void deliver_to_host(const Delivery& delivery);
  void release_held();

  void handle(const ControlMessage& message);
  void handle_request(const ControlMessage& request);
  void handle_acceptance(const ControlMessage& acceptance);
  void handle_pong(const ControlMessage& pong);
  void owe_pong(std::uint64_t echoed_ms, Time arrival);
  void send_control(const ControlMessage& message, Reliability reliability);
  void send_pings_and_pongs();

  void enter(State state, Duration limit);
  void announce();
  void make_progress();
  void check_timers();
  void end(DisconnectReason reason);
  void report_receipts();

  ConnectionHost& host_;
  ConnectionInfo info_;
  State state_ = State::awaiting_request;
  bool announced_ = false;
  std::optional<DisconnectReason> abort_reason_;
  DisconnectReason leaving_reason_ = DisconnectReason::closed_locally;

  Time now_;
  Time state_expires_ = never;
  Time last_heard_;
  reliability::PauseGrace grace_;
  Time handshake_sent_;
  Time next_sweep_;

  Sender sender_;
  Receiver receiver_;
  AckQueue acks_;
  ClockSync clock_;
  /// The echo and arrival time of each ping to answer.
  std::vector<std::pair<std::uint64_t, Time>> pongs_owed_;
  /// Messages that came before the connection was announced, or with or behind a timestamp before the clock was known.
  std::deque<StoredDelivery> held_;
  std::size_t held_bytes_ = 0;
  Time held_since_ = never;
};

}  // namespace flockwire::raknet
