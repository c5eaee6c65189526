#pragma once

#include "protocols/native/connection_table.hpp"

#include <glm/common.hpp>

#include <algorithm>

namespace flockwire::native {

/// Decides when a server's rounds of replication begin, and in what order a round serves the clients.
class RoundScheduler {
 public:
  RoundScheduler(double rate_hz, double cell_m) : interval_(from_seconds(1 / rate_hz)), cell_m_(cell_m) {}

  bool in_round() const { return !waiting_.empty(); }
  Time next_round() const { return next_round_; }

  void begin(Round round, const ConnectionTable& clients, Time now) {
    const bool on_time = next_round_ > now - interval_;
    span_ = on_time ? interval_ : std::clamp<Duration>(now - began_, interval_, longest_span);
    began_ = now;
    next_round_ = (on_time ? next_round_ : now) + interval_;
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
  Time next_round_ = Time::min();
  Time began_{};
  Duration span_{};
  Round round_ = 0;
  std::vector<std::pair<std::array<double, 3>, ConnectionId>> waiting_;
};

}  // namespace flockwire::native
