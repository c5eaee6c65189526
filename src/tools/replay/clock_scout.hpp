#pragma once

#include "motion/delay_estimator.hpp"
#include "tools/scanner.hpp"

#include <map>

namespace flockwire::tools {

/// Reads a few seconds ahead of a replay, so that each sender's clock is well known by its very first packet.
class ClockScout final : private world::Gateway {
 public:
  explicit ClockScout(Scanner& scanner) : Gateway(scanner.world(), "replay"), scanner_(scanner) {}

  void keep_ahead_of(Time capture_time);
  std::optional<Time> sent_at(std::string_view id, Duration stamp) const;

 private:
  struct Clock {
    motion::DelayEstimator link;
    /// When its latest state was sampled, less that state's stamp.
    Duration sample_offset{};
  };

  void on_update(const world::Track& track) override;

  Scanner& scanner_;
  Time reached_{};
  std::map<std::string, Clock, std::less<>> clocks_;
};

}  // namespace flockwire::tools
