#include "base/reliability/congestion_window.hpp"

#include <utility>

namespace flockwire::reliability {
namespace {

/// Fewer datagrams than this cannot tell heavy loss from bad luck, so small rounds are pooled.
constexpr double loss_sample = 64;
/// On congestion the window keeps this many tenths of its size, as in CUBIC.
constexpr std::size_t kept_tenths = 7;
/// After slow start, a round without queueing grows the window by one part in this many.
constexpr std::size_t growth_divisor = 16;
/// A policer or a very short queue drops without delaying, so loss above this counts as congestion by itself.
constexpr double heavy_loss = 0.12;
/// Scheduling and held acknowledgements explain this much delay without any queue.
constexpr Duration delay_noise = std::chrono::milliseconds{12};
constexpr Duration long_queue = std::chrono::milliseconds{100};

}  // namespace

CongestionWindow::CongestionWindow(const CongestionLimits& limits)
    : limits_(limits), window_(limits.initial_datagrams * limits.datagram_bytes) {}

void CongestionWindow::on_sent(std::size_t bytes) {
  in_flight_ += bytes;
  if (!open()) round_.filled_window = true;
}

void CongestionWindow::on_acked(std::size_t bytes, Time sent, Time now) {
  in_flight_ -= std::min(bytes, in_flight_);
  ++settled_;
  round_.acked_bytes += bytes;
  round_.fastest = std::min(round_.fastest, now - sent);
  empty_path_ = std::min(empty_path_, now - sent);
  if (sent >= round_.start) finish_round(now);
}

void CongestionWindow::on_lost(std::size_t bytes) {
  in_flight_ -= std::min(bytes, in_flight_);
  ++settled_;
  ++lost_;
  round_.had_loss = true;
}

void CongestionWindow::on_outage() {
  resize(0);
  slow_start_ = true;
  settled_ = lost_ = 0;
}

void CongestionWindow::finish_round(Time now) {
  const Round round = std::exchange(round_, Round{.start = now});
  const double loss = lost_ / std::max(settled_, loss_sample / 2);
  settled_ = std::min(settled_, loss_sample);
  lost_ = loss * settled_;
  // This round's datagrams left before the last cut took effect.
  if (std::exchange(just_shrank_, false)) return;

  const Duration queue = round.fastest - empty_path_ - limits_.ack_hold;
  const bool queueing = queue > std::max(empty_path_ / 4, delay_noise);
  // A delay that stays when we send almost nothing is not our queue: the route has changed.
  if (queueing && window_ <= limits_.min_datagrams * limits_.datagram_bytes) empty_path_ = round.fastest;
  // A window that the sender does not fill has not been tested, for better or worse.
  if (!round.filled_window) return;

  if ((round.had_loss && (queueing || loss > heavy_loss)) || queue > std::max(empty_path_, long_queue)) {
    resize(std::min(window_ * kept_tenths / 10, round.acked_bytes));
    slow_start_ = false;
    just_shrank_ = true;
  } else if (queueing) {
    slow_start_ = false;
    resize(window_ + limits_.datagram_bytes);
  } else {
    resize(window_ + (slow_start_ ? window_ : std::max(limits_.datagram_bytes, window_ / growth_divisor)));
  }
}

void CongestionWindow::resize(std::size_t bytes) {
  window_ = std::max(std::min(bytes, limits_.max_bytes), limits_.min_datagrams * limits_.datagram_bytes);
}

}  // namespace flockwire::reliability
