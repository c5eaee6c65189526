#include "protocols/lludp/sender.hpp"

#include <algorithm>

namespace flockwire::lludp {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_own_messages = 16;
constexpr std::size_t max_in_flight = 256;
/// OpenSimulator recognises a duplicate only among its latest 1024 reliable datagrams.
constexpr Serial max_in_flight_span = 1000;
/// What a datagram costs a receiver's socket buffer beyond its bytes, so that small ones cannot flood it either.
constexpr std::size_t datagram_overhead = 256;
/// The viewer holds an ack for this long.
constexpr Duration peer_ack_delay = 100ms;
/// Resends slow down to this and no further, because some peers forget a datagram after 10 s.
constexpr Duration longest_back_off = 2s;
constexpr Duration longest_timeout = 10s;
constexpr unsigned max_doublings = 8;

}  // namespace

Sender::Sender(const HostOptions& options)
    : max_resends_(options.max_resends),
      next_sequence_(options.first_sequence),
      own_{Origin::circuit, reliability::SentRing<Queued>(max_own_messages, 1)},
      application_{Origin::application, reliability::SentRing<Queued>(options.max_queued_messages, 1)},
      unreliable_(options.max_queued_messages),
      window_({.min_datagrams = 8}) {}

std::optional<MessageId> Sender::push(const schema::Message& message, ByteView body, Delivery delivery, Origin origin) {
  const bool reliable = delivery == Delivery::reliable;
  auto& queue = reliable ? lane(origin).messages : unreliable_;
  if (queue.full()) return std::nullopt;
  const auto id = static_cast<MessageId>(reliable ? queue.next() : 0);
  Queued& queued = queue.push();
  queued.wire_id = message.wire_id;
  queued.zerocoded = worth_zerocoding(message, body);
  queued.order = next_order_++;
  queued.body.assign(body.begin(), body.end());
  if (reliable) ++unsettled_;
  return id;
}

Duration Sender::resend_timeout(unsigned resends) const {
  Duration first = ack_time_.timeout(peer_ack_delay, 0, longest_timeout);
  if (ping_.measured()) first = std::max(first, ping_.timeout(peer_ack_delay, 0, longest_timeout));
  return std::min(first * (1 << std::min(resends + back_off_, max_doublings)), std::max(first, longest_back_off));
}

bool Sender::may_send_application() const {
  return released_ && application_.next_unsent < application_.messages.next() && window_.open() &&
         in_flight_.size() < max_in_flight &&
         application_.next_unsent - application_.messages.first() < max_in_flight_span;
}

std::optional<Packet> Sender::pop(Time now) {
  if (std::optional<Packet> again = resend(now)) return again;
  if (own_.next_unsent < own_.messages.next()) return send_next(own_, now);

  // Messages leave in the order given, except that unreliable ones pass those that wait for the window.
  const Queued* unreliable = released_ ? unreliable_.find(unreliable_.first()) : nullptr;
  if (may_send_application() &&
      (unreliable == nullptr || application_.messages.find(application_.next_unsent)->order < unreliable->order))
    return send_next(application_, now);
  if (unreliable == nullptr) return std::nullopt;
  unreliable_.erase(unreliable_.first());
  return unreliable->packet(take_sequence(), /*reliable=*/false);
}

Packet Sender::send_next(Lane& from, Time now) {
  const Serial id = from.next_unsent++;
  const Queued& message = *from.messages.find(id);
  const SentPacket& pending = in_flight_.emplace_back(SentPacket{.sequence = next_sequence_,
                                                                 .origin = from.origin,
                                                                 .id = id,
                                                                 .cost = message.body.size() + datagram_overhead,
                                                                 .sent = now,
                                                                 .due = now + resend_timeout(0)});
  window_.on_sent(pending.cost);
  next_resend_ = std::min(next_resend_, pending.due);
  return message.packet(take_sequence(), /*reliable=*/true);
}

std::optional<Packet> Sender::resend(Time now) {
  if (now < next_resend_) return std::nullopt;
  Time earliest = never;
  for (auto pending = in_flight_.begin(); pending != in_flight_.end();) {
    if (pending->due > now) {
      earliest = std::min(earliest, pending++->due);
      continue;
    }
    window_.on_lost(pending->cost);
    if (pending->resends >= max_resends_) {
      settle(lane(pending->origin), pending->id, false);
      pending = in_flight_.erase(pending);
      continue;
    }
    window_.on_sent(pending->cost);
    pending->sent = now;
    pending->due = now + resend_timeout(++pending->resends);
    const Queued& message = *lane(pending->origin).messages.find(pending->id);
    Packet again = message.packet(WireSequence::wrap(pending->sequence), /*reliable=*/true);
    again.resent = true;
    return again;
  }
  next_resend_ = earliest;
  return std::nullopt;
}

void Sender::acknowledge(std::uint32_t sequence, Time now) {
  if (sequence >= WireSequence::period) return;
  const Serial serial = WireSequence::unwrap(sequence, next_sequence_);
  const auto pending = std::lower_bound(in_flight_.begin(), in_flight_.end(), serial,
                                        [](const SentPacket& one, Serial wanted) { return one.sequence < wanted; });
  if (pending == in_flight_.end() || pending->sequence != serial) return;
  if (pending->resends == 0) {
    ack_time_.observe(now - pending->sent);
    back_off_ = 0;
    window_.on_acked(pending->cost, pending->sent, now);
  } else {
    back_off_ = std::min(back_off_ + 1, max_doublings);
    // The ack may answer any of the copies, so it must not pass for a faster path than has been seen.
    const Duration least = ack_time_.measured() ? ack_time_.least() : ack_time_.smoothed();
    window_.on_acked(pending->cost, std::min(pending->sent, now - least), now);
  }
  settle(lane(pending->origin), pending->id, true);
  in_flight_.erase(pending);
  if (in_flight_.empty()) next_resend_ = never;
}

void Sender::settle(Lane& from, Serial id, bool acknowledged) {
  settled_.push_back({static_cast<MessageId>(id), from.origin, from.messages.find(id)->wire_id, acknowledged});
  from.messages.erase(id);
  --unsettled_;
}

void Sender::abandon() {
  for (Lane* from : {&own_, &application_}) {
    from->messages.for_each(0, from->messages.next(), [&](Serial id, const Queued&) { settle(*from, id, false); });
    from->next_unsent = from->messages.next();
  }
  in_flight_.clear();
}

Time Sender::next_deadline() const {
  const bool ready = own_.next_unsent < own_.messages.next() || may_send_application() ||
                     (released_ && !unreliable_.empty()) || !settled_.empty();
  return ready ? Time::min() : next_resend_;
}

std::uint32_t Sender::oldest_unacknowledged() const {
  return WireSequence::wrap(in_flight_.empty() ? next_sequence_ : in_flight_.front().sequence);
}

}  // namespace flockwire::lludp
