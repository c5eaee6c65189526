#include "protocols/lludp/outbox.hpp"

namespace flockwire::lludp {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_own_messages = 16;
constexpr std::size_t max_flights = 256;
/// OpenSimulator recognises a duplicate only among its latest 1024 reliable datagrams.
constexpr Serial max_flight_span = 1000;
/// What a datagram costs a receiver's socket buffer beyond its bytes, so that small ones cannot flood it either.
constexpr std::size_t datagram_overhead = 256;
/// The viewer holds an ack for this long.
constexpr Duration peer_ack_delay = 100ms;
/// Resends slow down to this and no further, because some peers forget a datagram after 10 s.
constexpr Duration longest_back_off = 2s;
constexpr Duration longest_timeout = 10s;

}  // namespace

Outbox::Outbox(const HostOptions& options)
    : max_resends_(options.max_resends),
      next_sequence_(options.first_sequence),
      own_{Origin::circuit, reliability::SentRing<Queued>(max_own_messages, 1)},
      application_{Origin::application, reliability::SentRing<Queued>(options.max_queued_messages, 1)},
      unreliable_(options.max_queued_messages),
      window_({.min_datagrams = 8}) {}

std::optional<MessageId> Outbox::push(const schema::Message& message, ByteView body, Delivery delivery, Origin origin) {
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

Duration Outbox::resend_timeout(unsigned resends) const {
  Duration first = ack_time_.timeout(peer_ack_delay, 0, longest_timeout);
  if (ping_.measured()) first = std::max(first, ping_.timeout(peer_ack_delay, 0, longest_timeout));
  return std::min(first * (1 << std::min(resends + back_off_, 8U)), std::max(first, longest_back_off));
}

bool Outbox::may_launch_application() const {
  return released_ && application_.next_unsent < application_.messages.next() && window_.open() &&
         flights_.size() < max_flights && application_.next_unsent - application_.messages.first() < max_flight_span;
}

std::optional<Packet> Outbox::pop(Time now) {
  if (std::optional<Packet> again = resend(now)) return again;
  if (own_.next_unsent < own_.messages.next()) return launch(own_, now);

  // Messages leave in the order given, except that unreliable ones pass those that wait for the window.
  const Queued* unreliable = released_ ? unreliable_.find(unreliable_.first()) : nullptr;
  if (may_launch_application() &&
      (unreliable == nullptr || application_.messages.find(application_.next_unsent)->order < unreliable->order))
    return launch(application_, now);
  if (unreliable == nullptr) return std::nullopt;
  unreliable_.erase(unreliable_.first());
  return unreliable->packet(take_sequence(), /*reliable=*/false);
}

Packet Outbox::launch(Lane& from, Time now) {
  const Serial id = from.next_unsent++;
  const Queued& message = *from.messages.find(id);
  const Flight& flight = flights_.emplace_back(Flight{.sequence = next_sequence_,
                                                      .origin = from.origin,
                                                      .id = id,
                                                      .cost = message.body.size() + datagram_overhead,
                                                      .sent = now,
                                                      .due = now + resend_timeout(0)});
  window_.on_sent(flight.cost);
  next_resend_ = std::min(next_resend_, flight.due);
  return message.packet(take_sequence(), /*reliable=*/true);
}

std::optional<Packet> Outbox::resend(Time now) {
  if (now < next_resend_) return std::nullopt;
  Time earliest = never;
  for (auto flight = flights_.begin(); flight != flights_.end();) {
    if (flight->due > now) {
      earliest = std::min(earliest, flight++->due);
      continue;
    }
    window_.on_lost(flight->cost);
    if (flight->resends >= max_resends_) {
      settle(lane(flight->origin), flight->id, false);
      flight = flights_.erase(flight);
      continue;
    }
    window_.on_sent(flight->cost);
    flight->sent = now;
    flight->due = now + resend_timeout(++flight->resends);
    const Queued& message = *lane(flight->origin).messages.find(flight->id);
    Packet again = message.packet(WireSequence::wrap(flight->sequence), /*reliable=*/true);
    again.resent = true;
    return again;
  }
  next_resend_ = earliest;
  return std::nullopt;
}

void Outbox::acknowledge(std::uint32_t sequence, Time now) {
  if (sequence >= WireSequence::period) return;
  const Serial serial = WireSequence::unwrap(sequence, next_sequence_);
  const auto flight = std::lower_bound(flights_.begin(), flights_.end(), serial,
                                       [](const Flight& one, Serial wanted) { return one.sequence < wanted; });
  if (flight == flights_.end() || flight->sequence != serial) return;
  if (flight->resends == 0) {
    ack_time_.observe(now - flight->sent);
    back_off_ = 0;
    window_.on_acked(flight->cost, flight->sent, now);
  } else {
    back_off_ = std::min(back_off_ + 1, 8U);
    // The ack may answer any of the copies, so it must not pass for a faster path than has been seen.
    const Duration least = ack_time_.measured() ? ack_time_.least() : ack_time_.smoothed();
    window_.on_acked(flight->cost, std::min(flight->sent, now - least), now);
  }
  settle(lane(flight->origin), flight->id, true);
  flights_.erase(flight);
  if (flights_.empty()) next_resend_ = never;
}

void Outbox::settle(Lane& from, Serial id, bool acknowledged) {
  settled_.push_back({static_cast<MessageId>(id), from.origin, from.messages.find(id)->wire_id, acknowledged});
  from.messages.erase(id);
  --unsettled_;
}

void Outbox::abandon() {
  for (Lane* from : {&own_, &application_}) {
    from->messages.for_each(0, from->messages.next(), [&](Serial id, const Queued&) { settle(*from, id, false); });
    from->next_unsent = from->messages.next();
  }
  flights_.clear();
}

Time Outbox::next_deadline() const {
  const bool ready = own_.next_unsent < own_.messages.next() || may_launch_application() ||
                     (released_ && !unreliable_.empty()) || !settled_.empty();
  return ready ? Time::min() : next_resend_;
}

std::uint32_t Outbox::oldest_unacknowledged() const {
  return WireSequence::wrap(flights_.empty() ? next_sequence_ : flights_.front().sequence);
}

}  // namespace flockwire::lludp
