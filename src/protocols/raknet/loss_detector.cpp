#include "protocols/raknet/loss_detector.hpp"

namespace flockwire::raknet {
namespace {

using namespace std::chrono_literals;

/// This stays below the 4096 datagram numbers that a receiver remembers.
constexpr Serial max_unsettled_datagrams = 2048;
constexpr std::size_t max_remembered_datagrams = 2 * max_unsettled_datagrams;
/// A stock peer holds an ACK for 10 ms, and looks at it every 10 ms.
constexpr Duration peer_ack_delay = 25ms;
constexpr Duration longest_timeout = 2s;
constexpr Duration lost_datagram_memory = 3s;
constexpr unsigned timeouts_in_an_outage = 3;

}  // namespace

LossDetector::LossDetector(std::size_t mtu, Serial first, Duration ack_hold, Observer& observer)
    : observer_(observer),
      ack_hold_(ack_hold),
      sent_(max_remembered_datagrams, first),
      unsettled_(first),
      newest_arrived_(first - 1),
      window_({.datagram_bytes = mtu, .min_datagrams = 6, .ack_hold = ack_hold}) {}

bool LossDetector::has_room() const {
  return window_.open() && sent_.next() - unsettled_ < max_unsettled_datagrams;
}

SentDatagram& LossDetector::prepare(Time now) {
  if (sent_.full()) {
    lose(*sent_.find(sent_.first()), now);
    sent_.erase(sent_.first());
    skip_settled();
  }
  SentDatagram& record = sent_.push();
  record.sent = last_sent_ = now;
  record.lost = false;
  record.reliable_numbers.clear();
  record.receipts.clear();
  return record;
}

void LossDetector::on_sent(SentDatagram& record, std::size_t size) {
  record.size = size + ip_udp_header_bytes;
  window_.on_sent(record.size);
}

bool LossDetector::receive(ByteView datagram, Time now) {
  if (!read_ranges(datagram, sent_.next(), ranges_)) return false;
  if (kind_of(datagram) == DatagramKind::ack) {
    acknowledge(now);
  } else if (reordering_ == Duration{}) {
    const auto lose_one = [&](Serial /*number*/, SentDatagram& record) { lose(record, now); };
    for (const Range range : ranges_) sent_.for_each(range.first, range.last, lose_one);
  }
  skip_settled();
  return true;
}

void LossDetector::acknowledge(Time now) {
  std::optional<Duration> sample;
  const auto arrive = [&](Serial number, const SentDatagram& record) {
    const Duration took = now - record.sent;
    if (record.lost) {
      // It was only late. Allow a quarter more than that lateness from now on.
      const Duration lateness = std::max<Duration>(took - round_trip_.smoothed(), 1ms) * 5 / 4;
      reordering_ = std::min(std::max(reordering_, lateness), round_trip_.smoothed() + peer_ack_delay);
    } else {
      window_.on_acked(record.size, record.sent, now);
    }
    // Resends take new numbers, so every sample is unambiguous.
    if (number > newest_arrived_) sample = took;
    newest_arrived_ = std::max(newest_arrived_, number);
    observer_.on_arrived(record, now);
    sent_.erase(number);
  };
  for (const Range range : ranges_) sent_.for_each(range.first, range.last, arrive);
  if (!sample) return;
  round_trip_.observe(*sample);
  timeouts_in_a_row_ = 0;
}

void LossDetector::lose(SentDatagram& record, Time now) {
  if (std::exchange(record.lost, true)) return;
  window_.on_lost(record.size);
  observer_.on_lost(record, now);
}

void LossDetector::skip_settled() {
  for (; unsettled_ < sent_.next(); ++unsettled_) {
    if (const SentDatagram* record = sent_.find(unsettled_); record != nullptr && !record->lost) break;
  }
}

Time LossDetector::loss_deadline(const SentDatagram& record) const {
  if (unsettled_ < newest_arrived_) {
    return record.sent + std::max(round_trip_.smoothed(), round_trip_.latest()) + reordering_;
  }
  if (probes_) return record.sent + longest_timeout;
  // The wait doubles only for what was sent after the last timeout.
  const unsigned doublings = timeouts_in_a_row_ - (timeouts_in_a_row_ > 0 && record.sent < last_timeout_ ? 1 : 0);
  return record.sent + round_trip_.timeout(peer_ack_delay + ack_hold_, doublings, longest_timeout);
}

void LossDetector::detect_losses(Time now) {
  for (; next_deadline() <= now; skip_settled()) {
    SentDatagram& record = *sent_.find(unsettled_);
    if (unsettled_ > newest_arrived_ && record.sent >= last_timeout_) {
      last_timeout_ = now;
      if (++timeouts_in_a_row_ == timeouts_in_an_outage) window_.on_outage();
    }
    lose(record, now);
  }
  while (sent_.first() < unsettled_ && now - sent_.find(sent_.first())->sent > lost_datagram_memory) {
    sent_.erase(sent_.first());
    // That datagram really was lost, so the allowance for reordering may be larger than it need be.
    reordering_ = reordering_ < 1ms ? Duration{} : reordering_ * 31 / 32;
  }
}

Time LossDetector::next_probe() const {
  if (!probes_ || unsettled_ == sent_.next()) return never;
  return last_sent_ + round_trip_.timeout(peer_ack_delay + ack_hold_, timeouts_in_a_row_, longest_timeout);
}

Time LossDetector::next_deadline() const {
  const SentDatagram* oldest = sent_.find(unsettled_);
  return oldest == nullptr ? never : loss_deadline(*oldest);
}

}  // namespace flockwire::raknet
