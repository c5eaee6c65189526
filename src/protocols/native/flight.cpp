#include "protocols/native/flight.hpp"

#include "protocols/native/datagrams.hpp"

namespace flockwire::native {
namespace {

using namespace std::chrono_literals;

constexpr Duration held_unit = 250us;
constexpr std::int64_t max_held_units = 16383;
/// A peer in a game's loop answers only once a frame.
constexpr Duration answer_slack = 20ms;
constexpr Duration longest_timeout = 3s;
/// No further backing off, so that traffic resumes soon after an outage.
constexpr Duration outage_timeout = 250ms;
constexpr Duration outage_silence = 750ms;

}  // namespace

void Acks::add(Serial number) {
  if (number >= next) {
    const Serial step = number + 1 - next;
    missing = step < 64 ? missing << step | ((std::uint64_t{1} << step) - 1) : ~std::uint64_t{0};
    next = number + 1;
  }
  if (next - 1 - number < 64) missing &= ~(std::uint64_t{1} << (next - 1 - number));
}

void Acks::write(wire::ByteWriter& out) const {
  put_u24(out, Sequence24::wrap(next));
  put_varint(out, static_cast<std::uint64_t>(std::clamp<std::int64_t>(held / held_unit, 0, max_held_units)));
  put_varint(out, missing);
}

Acks Acks::read(wire::ByteReader& in, Serial sent) {
  Acks acks{.next = Sequence24::unwrap(get_u24(in), sent)};
  acks.held = held_unit * static_cast<std::int64_t>(get_varint(in, max_held_units));
  acks.missing = get_varint(in);
  if (acks.next > sent) in.fail();
  return acks;
}

void Flight::on_sent(Cargo* cargo, std::size_t bytes, Time now) {
  if (packets_.full()) {
    if (oldest_awaited_ == packets_.first()) give_up_oldest();
    packets_.erase(packets_.first());
  }
  Packet& packet = packets_.push();
  if (cargo == nullptr) {
    packets_.erase(packets_.next() - 1);
    return skip_settled();
  }
  packet.sent = now;
  packet.bytes = bytes;
  std::swap(packet.cargo, *cargo);
  cargo->chunks.clear();
  cargo->snapshot.records.clear();
  window_.on_sent(bytes);
}

void Flight::on_acks(const Acks& acks, Time now) {
  bool progress = false;
  packets_.for_each(acks.next - 64, acks.next - 1, [&](Serial number, const Packet& packet) {
    if ((acks.missing >> (acks.next - 1 - number) & 1) != 0) return;
    if (number == acks.next - 1) round_trip_.observe(now - packet.sent - acks.held);
    if (number >= oldest_awaited_) {
      window_.on_acked(packet.bytes, packet.sent, now);
      count(false);
    }
    outbox_.on_acked(packet.cargo.chunks);
    snapshots_.on_acked(packet.cargo.snapshot);
    packets_.erase(number);
    progress = true;
  });
  if (!progress) return;
  skip_settled();
  last_acked_ = now;
  lost_in_a_row_ = 0;
  if (!std::exchange(outage_, false)) return;
  // What vanished in the outage says nothing about the path as it is now.
  while (oldest_awaited_ < acks.next) give_up_oldest();
  window_.on_outage();
}

void Flight::detect_losses(Time now) {
  while (next_deadline() <= now) {
    give_up_oldest();
    if (++lost_in_a_row_ >= 4 && now - last_acked_ >= std::max(outage_silence, 2 * timeout())) {
      outage_ = true;
      window_.on_outage();
    }
  }
  while (packets_.first() < oldest_awaited_ && now - packets_.find(packets_.first())->sent > longest_timeout) {
    packets_.erase(packets_.first());
  }
}

Time Flight::next_deadline() const {
  const Packet* oldest = packets_.find(oldest_awaited_);
  return oldest != nullptr ? oldest->sent + timeout() : never;
}

Duration Flight::timeout() const {
  const Duration usual = round_trip_.timeout(ack_hold + answer_slack, 0, longest_timeout);
  return outage_ ? std::max(usual, outage_timeout) : usual;
}

void Flight::give_up_oldest() {
  const Packet& packet = *packets_.find(oldest_awaited_++);
  window_.on_lost(packet.bytes);
  count(true);
  outbox_.on_lost(packet.cargo.chunks);
  snapshots_.on_lost(packet.cargo.snapshot);
  skip_settled();
}

void Flight::skip_settled() {
  while (oldest_awaited_ < packets_.next() && packets_.find(oldest_awaited_) == nullptr) ++oldest_awaited_;
}

}  // namespace flockwire::native
