#pragma once

#include <flockwire/raknet/events.hpp>

#include "protocols/raknet/datagram.hpp"
#include "protocols/raknet/receipts.hpp"

namespace flockwire::raknet {

struct SendQueueSetup {
  std::size_t mtu = largest_mtu;
  std::size_t max_queued_bytes = 0;
  bool paces_fragments = false;
  Serial first_serial = 0;
  std::size_t max_fragments = SIZE_MAX;
};

/// Turns messages into encoded frames, and decides which leaves next.
///
/// There is a lane for each priority, and lanes share the link by weight. Paced fragments have lanes of their own,
/// which stop after each frame until it is acknowledged, so that they hold up nothing else.
class SendQueue {
 public:
  struct Header {
    Time queued{};
    Serial receipt = Receipts::none;
    std::uint16_t size = 0;
    Reliability reliability = Reliability::unreliable;
    std::uint8_t channel = 0;
    bool is_fragment = false;
  };

  /// The front of a lane. It lives until the queue changes.
  struct Next {
    std::size_t lane = 0;
    Header header;
    /// Its reliable number is still to be set.
    ByteView frame;
  };

  explicit SendQueue(const SendQueueSetup& setup);

  /// `now` may be stale: waiting is counted from the next start_sending() at the earliest.
  Result<void, SendError> push(const RawMessage& message, const SendOptions& options, Time now, Receipts& receipts);

  /// Discards the unreliable messages at the front of a lane that have waited too long to be of use.
  void start_sending(Time now, Receipts& receipts);
  std::optional<Next> peek(bool reliable_allowed) const;
  void pop(const Next& next);
  /// The frame last popped from that lane has been acknowledged.
  void reopen(std::size_t lane) { stopped_lanes_ &= ~(1U << lane); }
  static bool is_paced(std::size_t lane) { return lane >= priority_lanes; }

  bool empty() const { return filled_lanes_ == 0; }
  std::size_t size_bytes() const { return size_bytes_; }

 private:
  static constexpr std::size_t priority_lanes = 4;
  static constexpr std::size_t paced_lanes = 4;

  /// Headers and frames, one after another.
  struct Lane {
    Bytes storage;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Weighted bytes sent. The lane that is furthest behind goes next.
    std::uint64_t progress = 0;
    Time busy_since = never;
  };

  struct Channel {
    Serial next_order = 0;
    Serial next_sequence = 0;
    /// While frames of this channel wait in a lane, later ones join them there.
    std::size_t waiting = 0;
    std::size_t lane = 0;
  };

  Frame number(const SendOptions& options, bool split);
  std::size_t choose_lane(const Frame& frame, Priority priority);
  void append(std::size_t lane, Header header, const Frame& frame, ByteView prefix);
  ByteSpan make_room(std::size_t lane, std::size_t size);
  Next front(std::size_t lane) const;

  SendQueueSetup setup_;
  std::array<Lane, priority_lanes + paced_lanes> lanes_;
  std::array<Channel, channel_count> channels_;
  unsigned filled_lanes_ = 0;
  unsigned stopped_lanes_ = 0;
  std::uint64_t progress_ = 0;
  std::size_t size_bytes_ = 0;
  std::uint16_t next_split_id_ = 0;
};

}  // namespace flockwire::raknet
