#pragma once

#include "protocols/native/message_notes.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>

namespace flockwire::native {

/// Messages that wait for an entity to appear, and those behind them on the same channel.
class HeldMessages {
 public:
  /// A sender and one of its channels.
  using Channel = std::pair<ClientId, std::uint8_t>;

  bool blocks(const Channel& channel) const { return queues_.contains(channel); }

  void hold(const Channel& channel, const NotedMessage& message, Time now) {
    queues_[channel].push_back(
        {{message.payload.begin(), message.payload.end()}, message.wait_for, message.view, now + longest_wait});
    bytes_ += message.payload.size() + bookkeeping_bytes;
  }
  /// If so, the channel that was last added to must be released.
  bool overfull() const { return bytes_ > max_bytes; }

  /// Calls `deliver(Channel, NotedMessage)` for each channel's messages in order, for as long as they are overdue or
  /// `ready(Channel, EntityId)`.
  template <class Ready, class Deliver>
  void release(Time now, const Ready& ready, const Deliver& deliver) {
    for (auto entry = queues_.begin(); entry != queues_.end();) {
      const Channel& channel = entry->first;
      std::deque<Held>& queue = entry->second;
      for (; !queue.empty() && (queue.front().until <= now || ready(channel, queue.front().wait_for));
           queue.pop_front()) {
        deliver(channel, NotedMessage{queue.front().payload, {}, queue.front().view});
        bytes_ -= queue.front().payload.size() + bookkeeping_bytes;
      }
      entry = queue.empty() ? queues_.erase(entry) : std::next(entry);
    }
  }

  Time next_deadline() const {
    Time deadline = never;
    for (const auto& [channel, queue] : queues_) deadline = std::min(deadline, queue.front().until);
    return deadline;
  }

 private:
  static constexpr Duration longest_wait = std::chrono::seconds{3};
  static constexpr std::size_t max_bytes = 2 << 20;
  /// Counted for each message, which bounds their number to 4096.
  static constexpr std::size_t bookkeeping_bytes = 512;

  struct Held {
    Bytes payload;
    EntityId wait_for{};
    std::optional<View> view;
    Time until{};
  };

  std::map<Channel, std::deque<Held>> queues_;
  std::size_t bytes_ = 0;
};

}  // namespace flockwire::native
