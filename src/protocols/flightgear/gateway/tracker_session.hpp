#pragma once

#include <flockwire/core/result.hpp>
#include <flockwire/core/time.hpp>

#include <deque>
#include <string>
#include <utility>
#include <vector>

namespace flockwire::server::fg {

/// Our half of the conversation with a flight tracker, with no socket or clock. Reports wait across reconnections
/// until the tracker has acknowledged them.
class TrackerSession {
 public:
  static constexpr std::size_t max_backlog_bytes = 16 << 20;
  static constexpr std::size_t max_outstanding = 25;

  /// Past the backlog's limit, the oldest that has not been sent is given up.
  void report(std::string message);

  void connect(std::string greeting, Time now);
  void disconnect();
  /// These two fail when the connection should be given up.
  Result<> receive(std::string_view bytes, Time now);
  Result<> advance(Time now);
  std::string take_output() { return std::exchange(output_, {}); }
  /// What the tracker has complained of since the last call.
  std::vector<std::string> take_complaints() { return std::exchange(complaints_, {}); }

  bool identified() const { return stage_ == Stage::identified; }
  /// Not yet acknowledged, the oldest first.
  const std::deque<std::string>& backlog() const { return backlog_; }
  std::uint64_t acknowledged() const { return acknowledged_; }
  std::uint64_t given_up() const { return given_up_; }

 private:
  enum class Stage : std::uint8_t { offline, pausing, greeted, identified };

  void handle(std::string_view message);
  void write(std::string_view message);
  void send_reports();

  Stage stage_ = Stage::offline;
  std::string greeting_;
  std::string input_;
  std::string output_;
  std::vector<std::string> complaints_;
  std::deque<std::string> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::size_t outstanding_ = 0;
  Time greet_at_{};
  Time heard_at_{};
  Time ping_at_{};
  std::uint64_t acknowledged_ = 0;
  std::uint64_t given_up_ = 0;
};

}  // namespace flockwire::server::fg
