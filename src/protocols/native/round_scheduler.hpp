#pragma once

#include "protocols/native/connection_table.hpp"
#include "protocols/native/tick_clock.hpp"

#include <glm/common.hpp>

#include <algorithm>

namespace flockwire::native {

/// Decides when a server's rounds of replication begin, and in what order a round serves the clients.
class RoundScheduler {
 public:
  /// `ticks` must outlive it.
  RoundScheduler(double rate_hz, double cell_m, const TickClock& ticks)
      : interval_(from_seconds(1 / rate_hz)), cell_m_(cell_m), ticks_(ticks) {}

  bool in_round() const { return !waiting_.empty(); }
  Time next_round() const { return due_; }

  void begin(Round round, const ConnectionTable& clients, Time now) {
    const bool on_time = due_ > now - interval_;
    span_ = on_time ? interval_ : std::clamp<Duration>(now - began_, interval_, longest_span);
    began_ = now;
    next_round_ = (on_time ? next_round_ : now) + interval_;
    due_ = next_round_;
    // Halfway between two ticks, a round carries a fresh one however the game's loop jitters, and rounds are evenly
    // spaced in the game's time.
    if (ticks_.runs() && interval_ > ticks_.period * 3 / 4) {
      const Time halfway = ticks_.describe(ticks_.due_at(next_round_.time_since_epoch()), {}).time + ticks_.period / 2;
      due_ = halfway > now ? halfway : halfway + ticks_.period;
    }
    round_ = round;
    // Neighbours see the same entities, so serving them one after another finds those in the processor's cache.
    for (const auto& [id, client] : clients.all()) {
      const Vec3 cell = glm::floor(client->view.centre_m() / cell_m_ + 0.5);
      waiting_.push_back({{cell.x, cell.y, cell.z}, id});
    }
    std::sort(waiting_.begin(), waiting_.end());
  }

  /// Begins the round for the next waiting client, and returns it. Null if that client has gone.
  RemoteClient* serve_next(const ConnectionTable& clients) {
    RemoteClient* client = clients.find(waiting_.back().second);
    waiting_.pop_back();
    if (client != nullptr) client->begin_round(round_, span_);
    return client;
  }

 private:
  /// A late round may spend the budget of the time that it missed, up to this.
  static constexpr Duration longest_span = std::chrono::seconds{1};

  Duration interval_;
  double cell_m_;
  const TickClock& ticks_;
  Time next_round_ = Time::min();
  /// When the next round really begins.
  Time due_ = Time::min();
  Time began_{};
  Duration span_{};
  Round round_ = 0;
  std::vector<std::pair<std::array<double, 3>, ConnectionId>> waiting_;
};

}  // namespace flockwire::native
