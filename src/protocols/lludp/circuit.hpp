#pragma once

#include "base/reliability/replay_window.hpp"
#include "protocols/lludp/sender.hpp"

namespace flockwire::lludp {

/// The transport to one peer: acknowledgements, duplicates and pings around a Sender.
class Circuit {
 public:
  /// The options and counters must outlive it.
  Circuit(const Endpoint& peer, const HostOptions& options, HostCounters& counters, Time now);

  /// Takes the acks and the sequence number of any packet from the peer, whatever becomes of its message.
  void on_packet(const Packet& packet, Time now);
  /// Acknowledges the packet last given to on_packet(), if it asks for that. Returns whether its message is new.
  bool accept(const Packet& packet, Time now, DatagramSink& out);
  /// Handles acks and pings, and returns false for any other message.
  bool handle_own(const Packet& packet, const schema::Reader& values, Time now, DatagramSink& out);
  /// Tells the peer, at most once a second, that it is not trusted.
  void deny_trust(Time now, DatagramSink& out);

  /// Sends LogoutRequest once, unreliably.
  void log_out_now(const Credentials& who, DatagramSink& out);

  /// Starts pinging, and lets the application's messages go.
  void open(Time now);
  void advance(Time now, DatagramSink& out);
  void flush_acks(DatagramSink& out);
  Time next_deadline() const;

  Time heard_at() const { return heard_at_; }
  Sender& sender() { return sender_; }
  const Sender& sender() const { return sender_; }

 private:
  template <class Message>
  void send_now(const Message& message, DatagramSink& out);
  void transmit(Packet packet, DatagramSink& out);

  Endpoint peer_;
  const HostOptions& options_;
  HostCounters& counters_;
  Sender sender_;
  Time heard_at_;

  /// The peer's latest sequence number. It starts a whole period up, so that no early one unwraps below zero.
  Serial latest_ = WireSequence::period;
  reliability::ReplayWindow<65536> seen_;
  /// As they arrived: an ack repeats all 32 bits.
  std::vector<std::uint32_t> owed_acks_;
  Time acks_due_ = never;

  std::uint8_t ping_id_ = 0;
  /// The latest few pings by the low bits of their id, since an answer may take longer than the interval.
  struct SentPing {
    std::uint8_t id = 0;
    Time at = never;
  };
  std::array<SentPing, 8> pings_{};
  Time next_ping_ = never;
  Time next_denial_ = Time::min();
};

}  // namespace flockwire::lludp
