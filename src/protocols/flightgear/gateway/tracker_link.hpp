#pragma once

#include "io/streams.hpp"
#include "protocols/flightgear/gateway/server.hpp"
#include "protocols/flightgear/gateway/tracker_backlog.hpp"
#include "protocols/flightgear/gateway/tracker_session.hpp"
#include "server/service.hpp"

namespace flockwire::server::fg {

/// Reports a server's own pilots to a flight tracker, and keeps the connection up. What the tracker has not
/// acknowledged when the link ends is left in the backlog for the next one.
class TrackerLink {
 public:
  TrackerLink(Context& context, Server& server, TrackerBacklog& backlog, TrackerSettings settings);
  ~TrackerLink();
  TrackerLink(const TrackerLink&) = delete;
  TrackerLink& operator=(const TrackerLink&) = delete;

  const TrackerSettings& settings() const { return settings_; }
  void report(Report& report) const;

 private:
  void report_event(const Pilot& pilot, bool joined);
  void report_positions();
  void tick();
  void look_up();
  void connect(const Endpoint& to);
  void flush_or_reconnect(const Result<>& outcome);
  std::string name() const;

  Context& context_;
  Server& server_;
  TrackerBacklog& backlog_;
  TrackerSettings settings_;
  TrackerSession session_;
  std::unique_ptr<io::Lookup> lookup_;
  std::unique_ptr<io::TcpClient> connection_;
  bool connected_ = false;
  std::size_t failed_attempts_ = 0;
  std::string last_error_;
  std::optional<Time> heard_at_;
  Time connect_at_ = io::now();
  Duration retry_after_ = std::chrono::seconds{1};
  Time positions_at_;
  io::Timer timer_{context_.loop, [this] { tick(); }};
};

}  // namespace flockwire::server::fg
