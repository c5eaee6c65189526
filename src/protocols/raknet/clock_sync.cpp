#include "protocols/raknet/clock_sync.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t samples_to_settle = 4;
/// A stamp more than sixty years from the first one is not believed.
constexpr std::int64_t farthest_stamp_ms = 1'900'000'000'000;
/// A slower handshake probably includes a resend.
constexpr Duration slowest_credible_handshake = 300ms;
constexpr Duration good_uncertainty = 400us;
/// Pings go in a burst at first, then quickly for `warm_up`, and then at a rate that depends on the estimate's quality.
constexpr Duration burst_interval = 20ms;
constexpr Duration warm_up = 2s;
constexpr Duration warm_up_interval = 100ms;
constexpr Duration uncertain_interval = 200ms;
constexpr Duration steady_interval = 1s;
/// A stock peer uses the best of its last five samples, so five pongs displace whatever it had.
constexpr std::uint64_t stock_sample_count = 5;
/// On a lossy path, one sample is better than a longer wait for more.
constexpr Duration longest_settling = 300ms;

}  // namespace

void ClockSync::ping(Time now) {
  unanswered_[pings_++ % unanswered_.size()] = now;
  Duration pause = steady_interval;
  if (pings_ < samples_to_settle + 2) {
    pause = burst_interval;
  } else if (now - started_ < warm_up) {
    pause = warm_up_interval;
  } else if (samples_ == 0 || estimator_.estimate().uncertainty > good_uncertainty) {
    pause = uncertain_interval;
  }
  next_ping_ = now + pause;
}

std::optional<Time> ClockSync::take_as_ping(std::uint64_t remote_ms, Time now) {
  const auto sent = to_local(remote_ms);
  if (!sent || !settled(now) || now < next_unsolicited_pong_) return std::nullopt;
  next_unsolicited_pong_ = now + (++unsolicited_pongs_ < stock_sample_count ? 0s : 5s);
  // While it has few samples, the estimator expects quicker trips than any that we have seen.
  return *sent + std::max(estimator_.estimate().one_way_delay.value_or(Duration{}), least_round_trip_ / 2);
}

void ClockSync::on_ping(std::uint64_t remote_ms, Time now) {
  if (const auto stamp = since_origin(remote_ms)) estimator_.observe(*stamp, now);
}

void ClockSync::on_pong(std::uint64_t echoed_ms, std::uint64_t remote_ms, Time now) {
  for (std::optional<Time>& sent : unanswered_) {
    if (!sent || wire_ms(*sent) != echoed_ms) continue;
    observe({*sent, remote_ms, now});
    sent.reset();
    settles_at_ = std::min(settles_at_, samples_ >= samples_to_settle ? now : now + longest_settling);
  }
}

void ClockSync::on_handshake(Time sent, std::uint64_t remote_ms, Time now) {
  if (now - sent <= slowest_credible_handshake) handshake_ = {sent, remote_ms, now};
}

void ClockSync::observe(const Exchange& exchange) {
  if (!origin_ms_) origin_ms_ = exchange.remote_ms;
  const auto stamp = since_origin(exchange.remote_ms);
  if (!stamp) return;
  estimator_.observe_round_trip(exchange.sent, *stamp, exchange.answered);
  const Duration round_trip = exchange.answered - exchange.sent;
  least_round_trip_ = samples_++ == 0 ? round_trip : std::min(least_round_trip_, round_trip);
}

void ClockSync::stop_waiting() {
  if (samples_ == 0 && handshake_) observe(*handshake_);
  settles_at_ = Time::min();
}

std::optional<Duration> ClockSync::since_origin(std::uint64_t remote_ms) const {
  if (!origin_ms_) return std::nullopt;
  const auto elapsed_ms = static_cast<std::int64_t>(remote_ms - *origin_ms_);
  if (elapsed_ms < -farthest_stamp_ms || elapsed_ms > farthest_stamp_ms) return std::nullopt;
  // Stamps are truncated, so the middle of the millisecond is the best guess.
  return std::chrono::milliseconds{elapsed_ms} + 500us;
}

std::optional<Time> ClockSync::to_local(std::uint64_t remote_ms) const {
  const auto stamp = since_origin(remote_ms);
  return stamp ? std::optional(estimator_.to_local(*stamp)) : std::nullopt;
}

std::optional<motion::ClockEstimate> ClockSync::estimate() const {
  if (!origin_ms_) return std::nullopt;
  motion::ClockEstimate estimate = estimator_.estimate();
  const auto origin_ms =
      std::clamp(static_cast<std::int64_t>(*origin_ms_), -2 * farthest_stamp_ms, 2 * farthest_stamp_ms);
  estimate.offset += std::chrono::milliseconds{origin_ms};
  return estimate;
}

}  // namespace flockwire::raknet
