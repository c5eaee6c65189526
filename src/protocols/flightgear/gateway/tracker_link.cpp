#include "protocols/flightgear/gateway/tracker_link.hpp"

#include "base/core/text.hpp"
#include "protocols/flightgear/gateway/fgms_text.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

constexpr std::chrono::seconds position_report_interval{10};
constexpr std::chrono::seconds longest_tracker_retry{30};

Duration to_utc(Time time) {
  return io::unix_time() - (io::now() - time);
}

}  // namespace

TrackerLink::TrackerLink(Context& context, Server& server, TrackerBacklog& backlog, TrackerSettings settings)
    : context_(context),
      server_(server),
      backlog_(backlog),
      settings_(std::move(settings)),
      positions_at_(io::now() + position_report_interval) {
  for (std::string& report : backlog_.take()) session_.report(std::move(report));
  server_.roster().for_each([this](const Pilot& pilot) { report_event(pilot, true); });
  server_.on_local_change = [this](const Pilot& pilot, bool joined) { report_event(pilot, joined); };
  timer_.set(io::now());
}

TrackerLink::~TrackerLink() {
  server_.on_local_change = nullptr;
  session_.disconnect();
  server_.roster().for_each([this](const Pilot& pilot) { report_event(pilot, false); });
  backlog_.keep({session_.backlog().begin(), session_.backlog().end()});
}

void TrackerLink::report_event(const Pilot& pilot, bool joined) {
  // Only our own pilots are reported. Like fgms, this sends no CONNECT or DISCONNECT for `mpdummy`.
  if (pilot.origin.presence != Presence::local || pilot.callsign.full_text() == "mpdummy") return;
  session_.report(tracker_event(pilot, joined, to_utc(pilot.heard_at)));
}

void TrackerLink::report_positions() {
  std::string lines;
  const Duration utc = io::unix_time();
  for (const Pilot* pilot : server_.roster().in_order_of_joining()) {
    if (pilot->origin.presence == Presence::local) lines += (lines.empty() ? "" : "\n") + tracker_position(*pilot, utc);
  }
  if (!lines.empty()) session_.report(std::move(lines));
}

void TrackerLink::tick() {
  const Time now = io::now();
  timer_.set(now + std::chrono::milliseconds{250});
  if (now >= positions_at_) {
    positions_at_ = std::max(positions_at_ + position_report_interval, now);
    report_positions();
  }
  if (now >= connect_at_) look_up();
  flush_or_reconnect(session_.advance(now));
}

void TrackerLink::look_up() {
  connect_at_ = never;
  lookup_ = std::make_unique<io::Lookup>(
      context_.loop, settings_.host, settings_.port,
      [this](const Result<Endpoint>& found) {
        if (found) return connect(*found);
        flush_or_reconnect(found.error());
      },
      failed_attempts_++);
}

void TrackerLink::connect(const Endpoint& to) {
  io::TcpClient::Events events;
  events.connected = [this] {
    connected_ = true;
    const std::string fqdn = settings_.fqdn.empty() ? "" : fgms_word(settings_.fqdn);
    // The greeting starts with the version of the tracker's protocol.
    session_.connect(fmt::format("V20151207 {} {} {}", fgms_version, fqdn, printable(context_.server.name)), io::now());
    flush_or_reconnect({});
  };
  events.received = [this](std::string_view bytes) {
    heard_at_ = io::now();
    const bool was_identified = session_.identified();
    flush_or_reconnect(session_.receive(bytes, *heard_at_));
    if (was_identified || !session_.identified()) return;
    context_.log.info("reporting to the tracker {}", name());
    last_error_.clear();
    failed_attempts_ = 0;
    retry_after_ = std::chrono::seconds{1};
  };
  events.closed = [this](const Error& why) { flush_or_reconnect(why); };
  connection_ = std::make_unique<io::TcpClient>(context_.loop, to, std::move(events));
}

/// Sends what the session has written. After a failure it drops the connection, and plans the next attempt.
void TrackerLink::flush_or_reconnect(const Result<>& outcome) {
  for (const std::string& complaint : session_.take_complaints())
    context_.log.warning("the tracker says: {}", complaint);
  if (outcome) {
    if (connected_) connection_->write(session_.take_output());
    return;
  }
  if (std::exchange(last_error_, outcome.error().message) != outcome.error().message) {
    context_.log.warning("no connection to the tracker {}: {}; reports will wait", name(), last_error_);
  }
  session_.disconnect();
  connection_.reset();
  connected_ = false;
  connect_at_ = io::now() + retry_after_;
  retry_after_ = std::min<Duration>(2 * retry_after_, longest_tracker_retry);
}

std::string TrackerLink::name() const {
  return to_string(PeerName{settings_.host, settings_.port});
}

void TrackerLink::report(Report& report) const {
  const std::string waiting = last_error_.empty() ? "connecting" : last_error_;
  report.status.push_back("flights are reported to the tracker " + name());
  report.peers.push_back({.kind = "tracker",
                          .name = name(),
                          .state = session_.identified() ? "connected" : waiting,
                          .sent = session_.acknowledged(),
                          .heard_at = heard_at_});
  report.gauge("flightgear_tracker_backlog", "Reports that the tracker has not acknowledged",
               session_.backlog().size());
  report.counter("flightgear_tracker_lost_total", "Reports given up as the backlog was full", session_.given_up());
}

}  // namespace flockwire::server::fg
