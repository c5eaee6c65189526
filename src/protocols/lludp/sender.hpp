#pragma once

#include "base/reliability/congestion_window.hpp"
#include "base/reliability/round_trip.hpp"
#include "base/reliability/sent_ring.hpp"
#include "protocols/lludp/framing.hpp"

#include <flockwire/lludp/host.hpp>

namespace flockwire::lludp {

/// Who asked for a message: the circuit's own go first, and their fate is not reported to the application.
enum class Origin : std::uint8_t { application, circuit };

/// The fate of a reliable message.
struct Settled {
  MessageId id = 0;
  Origin origin = Origin::application;
  std::uint32_t wire_id = 0;
  bool acknowledged = false;
};

/// The sending half of a circuit: it numbers, paces and resends messages.
class Sender {
 public:
  explicit Sender(const HostOptions& options);

  /// Nothing if the queue is full.
  std::optional<MessageId> push(const schema::Message& message, ByteView body, Delivery delivery, Origin origin);
  /// Until this, the application's messages wait.
  void release() { released_ = true; }

  /// The next packet that is due, which lives until the next call of anything here.
  std::optional<Packet> pop(Time now);
  /// A number for a packet that does not pass through the queue.
  std::uint32_t take_sequence() { return WireSequence::wrap(next_sequence_++); }

  void acknowledge(std::uint32_t sequence, Time now);
  void observe_ping(Duration round_trip) { ping_.observe(round_trip); }
  /// Gives up every reliable message.
  void abandon();
  /// What has been acknowledged or given up. The caller empties it.
  std::vector<Settled>& settled() { return settled_; }

  Time next_deadline() const;
  std::optional<Duration> ping() const { return ping_.measured() ? std::optional(ping_.smoothed()) : std::nullopt; }
  std::size_t unsettled() const { return unsettled_; }
  bool idle() const { return unsettled_ == 0 && unreliable_.empty(); }
  /// For StartPingCheck, which is the next packet to be numbered.
  std::uint32_t oldest_unacknowledged() const;

 private:
  struct Queued {
    std::uint32_t wire_id = 0;
    bool zerocoded = false;
    /// Its place among all the messages of this sender, reliable or not.
    std::uint64_t order = 0;
    Bytes body;

    Packet packet(std::uint32_t sequence, bool reliable) const {
      return {.sequence = sequence, .zerocoded = zerocoded, .reliable = reliable, .wire_id = wire_id, .body = body};
    }
  };
  /// Reliable messages from one origin, under their ids. Those before `next_unsent` have been sent.
  struct Lane {
    Origin origin;
    reliability::SentRing<Queued> messages;
    Serial next_unsent = 1;
  };
  struct SentPacket {
    Serial sequence = 0;
    Origin origin = Origin::application;
    Serial id = 0;
    std::size_t cost = 0;
    unsigned resends = 0;
    Time sent{};
    Time due{};
  };
  using SentPackets = std::vector<SentPacket>;

  Lane& lane(Origin origin) { return origin == Origin::circuit ? own_ : application_; }
  Duration resend_timeout(unsigned resends) const;
  bool may_send_application() const;
  std::optional<Packet> resend(Time now);
  Packet send_next(Lane& from, Time now);
  void settle(Lane& from, Serial id, bool acknowledged);

  unsigned max_resends_;
  Serial next_sequence_;
  std::uint64_t next_order_ = 0;
  bool released_ = false;
  Lane own_;
  Lane application_;
  reliability::SentRing<Queued> unreliable_;
  std::size_t unsettled_ = 0;
  /// The reliable packets that await an ack, by rising sequence number.
  SentPackets in_flight_;
  /// No resend is due before this.
  Time next_resend_ = never;
  std::vector<Settled> settled_;
  reliability::CongestionWindow window_;
  /// Peers hold acks for up to half a second but answer pings at once, so the two are measured apart.
  reliability::RoundTrip ack_time_;
  reliability::RoundTrip ping_;
  /// Doublings kept until an ack can be timed again, or a timeout that is too short would never be corrected (Karn).
  unsigned back_off_ = 0;
};

}  // namespace flockwire::lludp
