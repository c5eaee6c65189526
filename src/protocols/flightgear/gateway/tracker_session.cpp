#include "protocols/flightgear/gateway/tracker_session.hpp"

#include "base/core/text.hpp"

#include <utility>

namespace flockwire::server::fg {
namespace {

/// The tracker starts a process for us when it gets the first byte. The greeting waits until that can read it.
constexpr std::chrono::seconds tracker_pause{2};
constexpr std::chrono::seconds tracker_ping_interval{55};
constexpr std::chrono::seconds tracker_timeout{220};
constexpr std::size_t max_tracker_reply = 4096;

}  // namespace

void TrackerSession::report(std::string message) {
  backlog_bytes_ += message.size();
  backlog_.push_back(std::move(message));
  while (backlog_bytes_ > max_backlog_bytes && backlog_.size() > outstanding_) {
    backlog_bytes_ -= backlog_[outstanding_].size();
    backlog_.erase(backlog_.begin() + static_cast<std::ptrdiff_t>(outstanding_));
    ++given_up_;
  }
  send_reports();
}

void TrackerSession::connect(std::string greeting, Time now) {
  disconnect();
  state_ = State::pausing;
  greeting_ = std::move(greeting);
  greet_at_ = now + tracker_pause;
  heard_at_ = now;
  ping_at_ = now + tracker_ping_interval;
  write("");
}

void TrackerSession::disconnect() {
  state_ = State::offline;
  outstanding_ = 0;
  input_.clear();
  output_.clear();
}

Result<> TrackerSession::receive(std::string_view bytes, Time now) {
  heard_at_ = now;
  ping_at_ = now + tracker_ping_interval;
  for (const char byte : bytes) {
    if (byte == '\0') {
      handle(trim(std::exchange(input_, {})));
    } else if ((input_ += byte).size() > max_tracker_reply) {
      return Error{"it sent a message of over 4096 bytes"};
    }
  }
  send_reports();
  return {};
}

Result<> TrackerSession::advance(Time now) {
  if (state_ == State::offline) return {};
  if (now - heard_at_ > tracker_timeout) return Error{"it has been silent for 220 s"};
  if (state_ == State::pausing && now >= greet_at_) {
    write(greeting_);
    state_ = State::greeted;
  }
  if (now >= ping_at_) {
    write("PING");
    ping_at_ = now + tracker_ping_interval;
  }
  return {};
}

void TrackerSession::handle(std::string_view message) {
  if (message == "OK") {
    if (outstanding_ == 0) return;
    backlog_bytes_ -= backlog_.front().size();
    backlog_.pop_front();
    --outstanding_;
    ++acknowledged_;
  } else if (message.starts_with("IDENTIFIED")) {
    if (state_ == State::pausing) write(greeting_);
    state_ = State::identified;
  } else if (message == "PING") {
    write("PONG");
  } else if (message.starts_with("ERROR")) {
    errors_.emplace_back(message);
  } else if (message != "PONG" && !message.empty()) {
    write("ERROR Unrecognized message \"" + printable(message.substr(0, 100)) + '"');
  }
}

void TrackerSession::write(std::string_view message) {
  output_ += message;
  output_ += '\0';
}

void TrackerSession::send_reports() {
  // The second bound keeps what waits in the socket small when each report lists thousands of pilots.
  constexpr std::size_t max_outstanding_bytes = 2 << 20;
  std::size_t bytes = 0;
  for (std::size_t i = 0; identified() && i < std::min(backlog_.size(), max_outstanding); ++i) {
    if (bytes > max_outstanding_bytes) break;
    bytes += backlog_[i].size();
    if (i == outstanding_) write(backlog_[outstanding_++]);
  }
}

}  // namespace flockwire::server::fg
