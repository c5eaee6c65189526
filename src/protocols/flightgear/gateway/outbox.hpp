#pragma once

#include "protocols/flightgear/gateway/neighbours.hpp"
#include "protocols/flightgear/gateway/settings.hpp"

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
/// receiver at little more than the price of one.
///
/// Receivers are served in turn, the longest-waiting first. A quiet server empties the outbox at once, and sends each
/// message as it came. On a busy one more messages gather during a turn, so the cost of each falls as the load rises.
class Outbox {
 public:
  /// Padding never exceeds this share of the bytes that it is sent with.
  static constexpr double max_padding_share = 0.09;

  void configure(const BatchSettings& settings) { settings_ = settings; }

  void set_receiver(Slot slot, const Endpoint& to);
  /// Forgets what waits for that receiver.
  void close(Slot slot);

  /// Keeps one copy of a message, for any number of deliver() calls until the next stage().
  void stage(const flightgear::Packet& packet, bool may_pad, Time now, DatagramSink& out);
  void deliver(Slot slot, DatagramSink& out) {
    Mailbox& box = mailboxes_[slot];
    if (box.count == box.letters.size()) empty(box, out);
    box.letters[box.count++] = staged_;
    ++window_deliveries_;
    if (!box.queued) enqueue(slot);
  }

  /// Serves a bounded number of receivers, so that input is read in between.
  void send_due(Time now, DatagramSink& out);
  Time next_deadline() const { return waiting_ == 0 ? never : turns_[first_turn_].since + hold_; }
  /// Whether messages are waiting for the processor, and not merely for company.
  bool is_behind(Time now) const { return busy_ && next_deadline() < now - std::chrono::milliseconds{1}; }
  const OutboxCounters& counters() const { return counters_; }

 private:
  /// An index into `store_`.
  using Letter = std::uint16_t;

  struct Stored {
    flightgear::Packet packet;
    bool may_pad = false;
  };
  struct Mailbox {
    Endpoint to;
    std::uint8_t count = 0;
    bool queued = false;
    std::array<Letter, 64> letters{};
  };
  struct Turn {
    Slot slot = 0;
    /// Nothing in that mailbox is older.
    Letter oldest = 0;
    Time since{};
  };

  void measure_load(Time now);
  void enqueue(Slot slot);
  void serve_next(DatagramSink& out);
  void empty(Mailbox& box, DatagramSink& out);
  void send_in_runs(const Endpoint& to, std::span<const Letter> letters, DatagramSink& out);
  void send(const Endpoint& to, Letter letter, std::size_t size, DatagramSink& out);
  std::size_t size_of(Letter letter) const { return sizes_[letter]; }

  static constexpr std::size_t store_capacity = 2048;

  BatchSettings settings_;
  std::vector<Stored> store_;
  /// Apart from the messages, so that sorting stays within a few cache lines.
  std::array<std::uint16_t, store_capacity> sizes_{};
  Letter staged_ = 0;
  Time staged_at_{};
  std::vector<Mailbox> mailboxes_;
  /// A ring with room for every mailbox.
  std::vector<Turn> turns_;
  std::size_t first_turn_ = 0;
  std::size_t waiting_ = 0;

  Time window_start_{};
  std::uint64_t window_deliveries_ = 0;
  bool busy_ = false;
  Duration hold_{};
  OutboxCounters counters_;
};

}  // namespace flockwire::server::fg
