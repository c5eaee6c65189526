#pragma once

#include "protocols/lludp/circuit.hpp"

namespace flockwire::lludp {

enum class Side : std::uint8_t { client, server };

struct SessionSetup {
  Side side = Side::client;
  Credentials credentials;
  bool trusts_peer = false;
  Goal goal = Goal::circuit;
};

/// The life of one circuit, from the opening exchange to its end. It queues its own messages and calls the events.
class Session {
 public:
  /// The options, events and counters must outlive it.
  Session(const Endpoint& peer, const SessionSetup& setup, const HostOptions& options, const HostEvents& events,
          HostCounters& counters, Time now);

  /// Acts on a new, well-formed message.
  void handle(const Packet& packet, Time now);
  /// Sees every packet, even of a message that the host's template lacks.
  void watch_for_scene(const Packet& packet);
  /// Reports what the peer has acknowledged.
  void report_settled(Time now);
  void advance(Time now, DatagramSink& out);
  Time next_deadline() const;

  /// Says goodbye, with CloseCircuit or LogoutRequest, once the queue is empty.
  void leave(CloseReason reason);
  /// Marks it to be removed; the first reason counts.
  void end(CloseReason reason);
  /// After end(): sends the acks that are owed, and reports what will never be delivered.
  void finish(Time now, DatagramSink& out);

  /// Tells it that the agent is staying on another circuit, and so must not be logged out.
  void keep_logged_in() { owes_logout_ = false; }

  bool takes_messages() const { return !leaving_ && !ended_; }
  std::optional<CloseReason> ended() const { return ended_; }
  const SessionSetup& setup() const { return setup_; }
  CircuitStatus status() const;
  Circuit& circuit() { return circuit_; }

 private:
  template <class Message>
  void send(const Message& message);
  void open(Time now);
  void handle_as_client(const Packet& packet);
  void handle_as_server(const Packet& packet);
  template <class Request>
  bool comes_from_agent(const Packet& packet) const;
  void on_own_settled(const Settled& settled, Time now);
  void say_goodbye();
  CloseReason missing_step() const;
  CloseReason cause_of_silence() const;

  Endpoint peer_;
  SessionSetup setup_;
  const HostOptions& options_;
  const HostEvents& events_;
  HostCounters& counters_;
  Circuit circuit_;
  /// The server's own, or what the client has been told so far.
  Region region_;

  bool open_ = false;
  bool shook_hands_ = false;
  bool moved_ = false;
  bool joined_ = false;
  Time goal_deadline_;
  Time opened_at_ = never;
  /// When a client that has joined warns of an empty region.
  Time scene_deadline_ = never;
  bool has_scene_ = false;
  /// OpenSimulator ignores CloseCircuit, and leaves the avatar standing for a minute unless its agent logs out.
  bool owes_logout_ = false;

  std::optional<CloseReason> leaving_;
  bool said_goodbye_ = false;
  Time leave_deadline_ = never;
  std::optional<CloseReason> ended_;
};

}  // namespace flockwire::lludp
