#include "protocols/native/loss_detector.hpp"

namespace flockwire::native {
namespace {

using namespace std::chrono_literals;

/// A peer in a game's loop answers only once a frame.
constexpr Duration answer_slack = 20ms;
constexpr Duration longest_timeout = 3s;
/// The timeout does not back off beyond this in an outage, so that traffic resumes soon after it.
constexpr Duration outage_timeout = 250ms;
/// An outage is this many losses in a row, with no acknowledgement for at least this long.
constexpr unsigned outage_losses = 4;
constexpr Duration outage_silence = 750ms;

}  // namespace

void LossDetector::on_sent(Contents* contents, std::size_t bytes, Time now) {
  if (packets_.full()) {
    if (oldest_awaited_ == packets_.first()) give_up_oldest();
    packets_.erase(packets_.first());
  }
  Packet& packet = packets_.push();
  if (contents == nullptr) {
    packets_.erase(packets_.next() - 1);
    return skip_settled();
  }
  packet.sent = now;
  packet.bytes = bytes;
  std::swap(packet.contents, *contents);
  contents->chunks.clear();
  contents->snapshot.records.clear();
  window_.on_sent(bytes);
}

void LossDetector::on_acks(const Acks& acks, Time now) {
  mtu_.on_acks(acks.next, now);
  bool progress = false;
  packets_.for_each(acks.next - Acks::window, acks.next - 1, [&](Serial number, const Packet& packet) {
    if ((acks.missing >> (acks.next - 1 - number) & 1) != 0) return;
    if (number == acks.next - 1) round_trip_.observe(now - packet.sent - acks.held);
    if (number >= oldest_awaited_) {
      window_.on_acked(packet.bytes, packet.sent, now);
      count(false);
    }
    mtu_.on_acked(packet.bytes);
    outbox_.on_acked(packet.contents.chunks);
    snapshots_.on_acked(packet.contents.snapshot);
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

void LossDetector::detect_losses(Time now) {
  while (next_deadline() <= now) {
    give_up_oldest();
    if (++lost_in_a_row_ >= outage_losses && now - last_acked_ >= std::max(outage_silence, 2 * timeout())) {
      outage_ = true;
      window_.on_outage();
    }
  }
  while (packets_.first() < oldest_awaited_ && now - packets_.find(packets_.first())->sent > longest_timeout) {
    packets_.erase(packets_.first());
  }
}

Time LossDetector::next_deadline() const {
  const Packet* oldest = packets_.find(oldest_awaited_);
  return oldest != nullptr ? oldest->sent + timeout() : never;
}

Duration LossDetector::timeout() const {
  const Duration usual = round_trip_.timeout(max_ack_delay + answer_slack, 0, longest_timeout);
  return outage_ ? std::max(usual, outage_timeout) : usual;
}

void LossDetector::give_up_oldest() {
  const Packet& packet = *packets_.find(oldest_awaited_++);
  window_.on_lost(packet.bytes);
  count(true);
  mtu_.on_lost(packet.bytes);
  outbox_.on_lost(packet.contents.chunks);
  snapshots_.on_lost(packet.contents.snapshot);
  skip_settled();
}

void LossDetector::skip_settled() {
  while (oldest_awaited_ < packets_.next() && packets_.find(oldest_awaited_) == nullptr) ++oldest_awaited_;
}

}  // namespace flockwire::native
