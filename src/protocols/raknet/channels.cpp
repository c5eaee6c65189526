#include "protocols/raknet/channels.hpp"

namespace flockwire::raknet {

Channels::Channels(Serial first_index) {
  channels_.fill({first_index, first_index});
}

void Channels::accept(const Frame& frame, DeliverySink& sink) {
  const Delivery delivery{frame.payload, frame.reliability, frame.channel};
  if (!waits_) return sink.deliver(delivery);
  const Serial expected = channels_[frame.channel].next_order;
  const Serial order = Sequence24::unwrap(frame.order_index, expected);
  const OrderKey key{frame.channel, order, is_sequenced(frame.reliability) ? frame.sequence_index : after_sequenced};
  if (order == expected) {
    deliver_in_order(key, delivery, sink);
    if (!held_.empty()) release(frame.channel, sink);
  } else if (order > expected) {
    const auto [entry, added] = held_.try_emplace(key, delivery);
    if (added) held_bytes_ += entry->second.cost();
  }
}

void Channels::deliver_in_order(const OrderKey& key, const Delivery& delivery, DeliverySink& sink) {
  const auto [number, order, sequence_index] = key;
  Channel& channel = channels_[number];
  if (sequence_index == after_sequenced) {
    channel = {order + 1, 0};
  } else {
    const Serial sequence = Sequence24::unwrap(sequence_index, channel.lowest_sequence);
    if (sequence < channel.lowest_sequence) return;
    channel.lowest_sequence = sequence + 1;
  }
  sink.deliver(delivery);
}

void Channels::release(std::uint8_t channel, DeliverySink& sink) {
  auto next = held_.lower_bound({channel, channels_[channel].next_order, 0});
  while (next != held_.end() && std::get<0>(next->first) == channel &&
         std::get<1>(next->first) == channels_[channel].next_order) {
    const auto entry = held_.extract(next++);
    held_bytes_ -= entry.mapped().cost();
    deliver_in_order(entry.key(), entry.mapped().view(), sink);
  }
}

void Channels::stop_waiting(DeliverySink& sink) {
  waits_ = false;
  held_bytes_ = 0;
  for (const auto& entry : std::exchange(held_, {})) sink.deliver(entry.second.view());
}

}  // namespace flockwire::raknet
