#include "protocols/raknet/flight_log.hpp"

namespace flockwire::raknet {
namespace {

using namespace std::chrono_literals;

/// Below the receiver's window of datagram numbers.
constexpr Serial max_unsettled_flights = 2048;
constexpr std::size_t max_flights = 2 * max_unsettled_flights;
/// A stock peer holds an ACK for 10 ms, and looks at it every 10 ms.
constexpr Duration peer_ack_delay = 25ms;
constexpr Duration longest_timeout = 2s;
constexpr Duration lost_flight_memory = 3s;
constexpr unsigned timeouts_in_an_outage = 3;

}  // namespace

FlightLog::FlightLog(std::size_t mtu, Serial first, Observer& observer)
    : observer_(observer),
      flights_(max_flights, first),
      unsettled_(first),
      newest_arrived_(first - 1),
      window_({.datagram_bytes = mtu, .min_datagrams = 6}) {}

bool FlightLog::has_room() const {
  return window_.open() && flights_.next() - unsettled_ < max_unsettled_flights;
}

Flight& FlightLog::prepare(Time now) {
  if (flights_.full()) {
    lose(*flights_.find(flights_.first()), now);
    flights_.erase(flights_.first());
    skip_settled();
  }
  Flight& flight = flights_.push();
  flight.sent = now;
  flight.lost = false;
  flight.reliable_numbers.clear();
  flight.receipts.clear();
  return flight;
}

void FlightLog::launch(Flight& flight, std::size_t size) {
  flight.size = size + ip_udp_header_bytes;
  window_.on_sent(flight.size);
}

bool FlightLog::receive(ByteView datagram, Time now) {
  if (!read_ranges(datagram, flights_.next(), ranges_)) return false;
  if (kind_of(datagram) == DatagramKind::ack) {
    acknowledge(now);
  } else if (reordering_ == Duration{}) {
    for (const Range range : ranges_) {
      flights_.for_each(range.first, range.last, [&](Serial /*number*/, Flight& flight) { lose(flight, now); });
    }
  }
  skip_settled();
  return true;
}

void FlightLog::acknowledge(Time now) {
  std::optional<Duration> sample;
  const auto arrive = [&](Serial number, const Flight& flight) {
    const Duration took = now - flight.sent;
    if (flight.lost) {
      const Duration lateness = std::max<Duration>(took - round_trip_.smoothed(), 1ms) * 5 / 4;
      reordering_ = std::min(std::max(reordering_, lateness), round_trip_.smoothed() + peer_ack_delay);
    } else {
      window_.on_acked(flight.size, flight.sent, now);
    }
    // Resends take new numbers, so every sample is unambiguous.
    if (number > newest_arrived_) sample = took;
    newest_arrived_ = std::max(newest_arrived_, number);
    observer_.on_arrived(flight, now);
    flights_.erase(number);
  };
  for (const Range range : ranges_) flights_.for_each(range.first, range.last, arrive);
  if (!sample) return;
  round_trip_.observe(*sample);
  timeouts_in_a_row_ = 0;
}

void FlightLog::lose(Flight& flight, Time now) {
  if (std::exchange(flight.lost, true)) return;
  window_.on_lost(flight.size);
  observer_.on_lost(flight, now);
}

void FlightLog::skip_settled() {
  for (; unsettled_ < flights_.next(); ++unsettled_) {
    if (const Flight* flight = flights_.find(unsettled_); flight != nullptr && !flight->lost) break;
  }
}

Time FlightLog::verdict_due(const Flight& flight) const {
  if (unsettled_ < newest_arrived_) {
    return flight.sent + std::max(round_trip_.smoothed(), round_trip_.latest()) + reordering_;
  }
  // The wait doubles only for what was sent after the last timeout.
  const unsigned doublings = timeouts_in_a_row_ - (timeouts_in_a_row_ > 0 && flight.sent < last_timeout_ ? 1 : 0);
  return flight.sent + round_trip_.timeout(peer_ack_delay, doublings, longest_timeout);
}

void FlightLog::detect_losses(Time now) {
  for (; next_deadline() <= now; skip_settled()) {
    Flight& flight = *flights_.find(unsettled_);
    if (unsettled_ > newest_arrived_ && flight.sent >= last_timeout_) {
      last_timeout_ = now;
      if (++timeouts_in_a_row_ == timeouts_in_an_outage) window_.on_outage();
    }
    lose(flight, now);
  }
  while (flights_.first() < unsettled_ && now - flights_.find(flights_.first())->sent > lost_flight_memory) {
    flights_.erase(flights_.first());
    // That verdict was right, so the allowance may be larger than it need be.
    reordering_ = reordering_ < 1ms ? Duration{} : reordering_ * 31 / 32;
  }
}

Time FlightLog::next_deadline() const {
  const Flight* oldest = flights_.find(unsettled_);
  return oldest == nullptr ? never : verdict_due(*oldest);
}

}  // namespace flockwire::raknet
