#pragma once

// The protocol between fgms and a flight tracker (FGTracker), over TCP. Each message is text that ends in a zero byte.
//
//   server                      tracker
//   (an empty message)  ---->
//   greeting            ---->            after a pause
//                       <----   IDENTIFIED
//   report              ---->            CONNECT, DISCONNECT or lines of POSITION; see fgms_text.hpp
//                       <----   OK       one for each report, in order
//   PING, PONG, ERROR   <--->            at any time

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
  /// How many reports may have been sent and not yet acknowledged.
  static constexpr std::size_t max_outstanding = 25;

  /// Queues a report. Past the backlog's limit, the oldest that has not been sent is dropped.
  void report(std::string message);

  void connect(std::string greeting, Time now);
  void disconnect();
  /// These two fail when the connection should be given up.
  Result<> receive(std::string_view bytes, Time now);
  Result<> advance(Time now);
  std::string take_output() { return std::exchange(output_, {}); }
  /// The ERROR messages that the tracker has sent since the last call.
  std::vector<std::string> take_complaints() { return std::exchange(errors_, {}); }

  bool identified() const { return state_ == State::identified; }
  /// Not yet acknowledged, the oldest first.
  const std::deque<std::string>& backlog() const { return backlog_; }
  std::uint64_t acknowledged() const { return acknowledged_; }
  std::uint64_t given_up() const { return given_up_; }

 private:
  enum class State : std::uint8_t { offline, pausing, greeted, identified };

  void handle(std::string_view message);
  void write(std::string_view message);
  void send_reports();

  State state_ = State::offline;
  std::string greeting_;
  std::string input_;
  std::string output_;
  std::vector<std::string> errors_;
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
