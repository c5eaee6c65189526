#pragma once

// How received messages are handed on, and the ordering channels that decide when.

#include "protocols/raknet/datagram.hpp"

#include <map>

namespace flockwire::raknet {

/// A whole message that is next in its order. Its bytes live for the call.
struct Delivery {
  BitView data;
  Reliability reliability = Reliability::unreliable;
  std::uint8_t channel = 0;
};

class DeliverySink {
 public:
  virtual ~DeliverySink() = default;
  virtual void deliver(const Delivery& delivery) = 0;
};

/// A Delivery that owns its bytes.
class StoredDelivery {
 public:
  explicit StoredDelivery(const Delivery& delivery)
      : bytes_(delivery.data.bytes.begin(), delivery.data.bytes.end()), header_(delivery) {}

  Delivery view() const { return {{bytes_, header_.data.size_bits}, header_.reliability, header_.channel}; }
  /// The memory that it takes. Bookkeeping is charged too, so that a flood of tiny messages also meets the limit.
  std::size_t cost() const { return bytes_.size() + bookkeeping_bytes; }

 private:
  static constexpr std::size_t bookkeeping_bytes = 160;

  Bytes bytes_;
  Delivery header_;
};

/// Puts the ordered and sequenced messages of all 32 channels in their order, and drops stale ones.
class Channels {
 public:
  explicit Channels(Serial first_index);

  /// `frame` is a whole message of a mode that has a channel.
  void accept(const Frame& frame, DeliverySink& sink);
  /// Releases what is held, and from now on waits for nothing.
  void stop_waiting(DeliverySink& sink);

  std::size_t held_bytes() const { return held_bytes_; }

 private:
  struct Channel {
    Serial next_order = 0;
    Serial lowest_sequence = 0;
  };
  /// Channel, order index, and the sequence index or `after_sequenced`: the order of release.
  using OrderKey = std::tuple<std::uint8_t, Serial, std::uint32_t>;
  static constexpr std::uint32_t after_sequenced = Sequence24::period;

  void deliver_in_order(const OrderKey& key, const Delivery& delivery, DeliverySink& sink);
  void release(std::uint8_t channel, DeliverySink& sink);

  std::array<Channel, channel_count> channels_;
  std::map<OrderKey, StoredDelivery> held_;
  std::size_t held_bytes_ = 0;
  bool waits_ = true;
};

}  // namespace flockwire::raknet
