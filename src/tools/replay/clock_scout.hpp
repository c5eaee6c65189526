#pragma once

#include "tools/scanner.hpp"

#include <flockwire/motion/clock_estimator.hpp>

#include <map>

namespace flockwire::tools {

/// Reads a few seconds ahead of a replay, so that each sender's clock is well known by its very first packet.
class ClockScout final : private EntitySink {
 public:
  explicit ClockScout(Scanner scanner) : scanner_(std::move(scanner)) {}

  void keep_ahead_of(Time capture_time);
  std::optional<Time> sent_at(std::string_view id, Duration stamp) const;

 private:
  void update(const Sighting& sighting) override;
  void remove(std::string_view /*id*/) override {}

  Scanner scanner_;
  Time reached_{};
  std::map<std::string, motion::ClockEstimator, std::less<>> clocks_;
};

}  // namespace flockwire::tools
