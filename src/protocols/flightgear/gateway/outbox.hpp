#pragma once

#include "protocols/flightgear/gateway/settings.hpp"
#include "world/interest.hpp"

#include <flockwire/core/node.hpp>
#include <flockwire/flightgear/message.hpp>

namespace flockwire::server::fg {

struct OutboxCounters {
  std::uint64_t datagrams = 0;
  /// Padding included.
  std::uint64_t bytes = 0;
  std::uint64_t padding_bytes = 0;
};

/// Sorts the messages for pilots by receiver, because the kernel takes a run of equal-sized datagrams for one
/// receiver (UDP segmentation offload) at little more than the price of one.
///
/// Each message is stored once, and each receiver has a queue of indices. Receivers are served in turn, the
/// longest-waiting first. A quiet server empties the outbox at once, and sends each message as it came. On a busy one
/// more messages gather between a receiver's turns, so the cost of each falls as the load rises.
class Outbox {
 public:
  /// Padding never exceeds this share of the bytes that it is sent with.
  static constexpr double max_padding_share = 0.09;

  void configure(const BatchSettings& settings) { settings_ = settings; }

  void set_receiver(world::Slot slot, const Endpoint& to);
  /// That receiver gets stamps on its own clock, which is so far ahead of ours. Without a value it gets the originals.
  void set_clock(world::Slot slot, std::optional<double> ahead_s) { queues_[slot].clock_ahead_s = ahead_s; }
  /// Forgets what waits for that receiver.
  void close(world::Slot slot);

  /// Keeps one copy of a message, for any number of deliver() calls until the next stage(). A position
  /// message has `sampled_s`: when its sample was taken, on our clock.
  void stage(const flightgear::Packet& packet, bool may_pad, std::optional<double> sampled_s, Time now,
             DatagramSink& out);
  void deliver(world::Slot slot, DatagramSink& out) {
    Queue& queue = queues_[slot];
    if (queue.count == queue.messages.size()) flush(queue, out);
    queue.messages[queue.count++] = staged_;
    ++window_deliveries_;
    if (!queue.has_turn) give_turn(slot);
  }

  /// Does not wait for that receiver's turn.
  void deliver_at_once(world::Slot slot, DatagramSink& out) {
    Queue& queue = queues_[slot];
    if (queue.count == queue.messages.size()) flush(queue, out);
    queue.messages[queue.count++] = staged_;
    flush(queue, out);
  }

  /// Serves a bounded number of receivers, so that input is read in between.
  void send_due(Time now, DatagramSink& out);
  Time next_deadline() const { return waiting_ == 0 ? never : turns_[first_turn_].since + hold_; }
  /// Whether messages have waited past the hold that batching asks for, because the processor cannot keep up.
  bool is_behind(Time now) const { return busy_ && next_deadline() < now - std::chrono::milliseconds{1}; }
  /// How long the receiver whose turn is next has waited beyond the hold.
  Duration overdue(Time now) const { return now - std::min(now, next_deadline()); }
  /// Whether it delivers so much that it batches.
  bool is_busy() const { return busy_; }
  const Endpoint& endpoint_of(world::Slot slot) const { return queues_[slot].to; }
  const OutboxCounters& counters() const { return counters_; }

 private:
  /// An index into `store_`.
  using MessageIndex = std::uint16_t;

  /// Linux takes at most this many datagrams in one segmented send.
  static constexpr std::size_t max_batch = 64;

  struct Stored {
    flightgear::Packet packet;
    bool may_pad = false;
    std::optional<double> sampled_s;
  };
  struct Queue {
    Endpoint to;
    std::uint8_t count = 0;
    /// Whether it has an entry in `turns_`.
    bool has_turn = false;
    std::optional<double> clock_ahead_s;
    std::array<MessageIndex, max_batch> messages{};
  };
  struct Turn {
    world::Slot slot = 0;
    /// No message in that receiver's queue is older than this one.
    MessageIndex oldest = 0;
    Time since{};
  };

  void measure_load(Time now);
  void give_turn(world::Slot slot);
  void serve_next(DatagramSink& out);
  void flush(Queue& queue, DatagramSink& out);
  void send_in_runs(const Queue& queue, std::span<const MessageIndex> messages, DatagramSink& out);
  void send(const Queue& queue, MessageIndex message, std::size_t size, DatagramSink& out);
  std::size_t size_of(MessageIndex message) const { return sizes_[message]; }

  static constexpr std::size_t store_capacity = 2048;

  BatchSettings settings_;
  /// A ring. A place is reused only after every queue that refers to it has been sent.
  std::vector<Stored> store_;
  /// The messages' sizes are kept apart, so that sorting stays within a few cache lines.
  std::array<std::uint16_t, store_capacity> sizes_{};
  std::array<std::uint8_t, flightgear::max_datagram_size> restamped_{};
  MessageIndex staged_ = 0;
  Time staged_at_{};
  std::vector<Queue> queues_;
  /// A ring with room for every receiver.
  std::vector<Turn> turns_;
  std::size_t first_turn_ = 0;
  std::size_t waiting_ = 0;

  Time window_start_{};
  std::uint64_t window_deliveries_ = 0;
  bool busy_ = false;
  /// How long a message waits for others to join it in a batch.
  Duration hold_{};
  OutboxCounters counters_;
};

}  // namespace flockwire::server::fg
