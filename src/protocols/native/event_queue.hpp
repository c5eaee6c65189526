#pragma once

#include "protocols/native/fifo.hpp"

#include <flockwire/native/peer.hpp>

namespace flockwire::native {

/// Events that await poll(). It reuses their memory.
class EventQueue {
 public:
  explicit EventQueue(Counters& counters) : counters_(counters) {}

  /// A blank event to fill in. If the queue is full it is counted and lost, unless it is a message or `disconnected`.
  Event& push(Event::Kind kind) {
    const bool kept = events_.size() < max_events || kind == Event::Kind::message || kind == Event::Kind::disconnected;
    if (!kept) ++counters_.lost_events;
    Event& event = kept ? events_.push() : discarded_;
    event = {.kind = kind, .name = std::move(event.name), .payload = {.bytes = std::move(event.payload.bytes)}};
    event.name.clear();
    event.payload.bytes.clear();
    return event;
  }

  /// Call after filling in a payload.
  void count_payload(const Event& event) {
    if (&event != &discarded_) payload_bytes_ += event.payload.bytes.size();
  }
  bool has_room() const { return events_.size() < max_events && payload_bytes_ < max_payload_bytes; }

  const Event* pop() {
    if (events_.empty()) return nullptr;
    if (current_.payload.bytes.capacity() > max_kept_bytes) current_.payload.bytes = Bytes();
    std::swap(current_, events_.front());
    events_.pop();
    payload_bytes_ -= current_.payload.bytes.size();
    return &current_;
  }

 private:
  static constexpr std::size_t max_events = 65536;
  static constexpr std::size_t max_payload_bytes = 64 << 20;
  static constexpr std::size_t max_kept_bytes = 2048;

  Counters& counters_;
  Fifo<Event> events_;
  Event current_;
  Event discarded_;
  std::size_t payload_bytes_ = 0;
};

}  // namespace flockwire::native
