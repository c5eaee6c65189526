#include "tools/proxy/dashboard.hpp"

#include "base/core/table.hpp"
#include "base/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace flockwire::proxy {
namespace {

double milliseconds(Duration duration) {
  return to_seconds(duration) * 1e3;
}

std::string describe_link(const Proxy& proxy, Time now) {
  const ServerLink& link = proxy.link();
  const std::string server = "server " + to_string(proxy.server());
  switch (link.health(now)) {
    case ServerLink::Health::unknown:
      return server + ": waiting for an answer";
    case ServerLink::Health::silent:
      return server + " is not answering; still trying";
    case ServerLink::Health::deaf_to_pings:
      return server + " forwards pilots but ignores pings, so the delay is unknown; set it with --delay";
    case ServerLink::Health::answering:
      break;
  }
  return fmt::format("{} is answering: round trip {:.1f} ms, jitter {:.1f} ms, loss {:.0f}%", server,
                     milliseconds(link.round_trip().value_or(Duration{})), milliseconds(link.jitter()),
                     link.loss(now) * 100);
}

std::string describe_simulator(const presenter::SimulatorFeed& feed) {
  if (!feed.simulator()) return "waiting for FlightGear";
  return fmt::format("FlightGear is connected: {} at {}", printable(feed.own_callsign()), to_string(*feed.simulator()));
}

std::string describe_view(const View& view) {
  const std::string wingmen = printable(fmt::format("{}", fmt::join(view.wingmen, ", ")));
  switch (view.present) {
    case Present::nearby:
      return fmt::format("those within {:g} km{}{}", view.within_m / 1e3, wingmen.empty() ? "" : ", and ", wingmen);
    case Present::wingmen:
      return wingmen.empty() ? "wingmen, but none was named with --wingman" : wingmen;
    case Present::everyone:
      return "everyone";
    case Present::nobody:
      break;
  }
  return "nobody";
}

std::vector<Table::Cell> pilot_row(const Proxy& proxy, const std::string& callsign, const presenter::RemotePilot& pilot,
                                   Time now) {
  constexpr std::array bases{"set", "clock", "as ours"};
  const motion::DelayEstimate delay = proxy.delay_of(callsign, pilot);
  const motion::ClockEstimate clock = pilot.clock().estimate();
  const bool silent = now - pilot.heard_at() > std::chrono::seconds{3};
  return {callsign,
          rounded(proxy.feed().distance_m(pilot) / 1e3, 2),
          silent ? "silent" : (pilot.lead() ? "present" : "past"),
          rounded(milliseconds(delay.delay), 1),
          bases.at(static_cast<std::size_t>(delay.basis)),
          rounded(milliseconds(clock.jitter), 1),
          rounded(clock.drift_ppm, 0),
          rounded(pilot.meter().recent_loss() * 100, 1)};
}

}  // namespace

std::vector<std::string> status_lines(const Proxy& proxy, Time now) {
  std::vector<std::string> lines{
      describe_link(proxy, now),
      describe_simulator(proxy.feed()) +
          (proxy.refused() > 0 ? fmt::format("; {} datagrams refused", proxy.refused()) : ""),
      "shown in the present: " + describe_view(proxy.view())};
  std::multimap<double, std::vector<Table::Cell>> rows;
  for (const auto& [callsign, pilot] : proxy.feed().pilots()) {
    rows.emplace(proxy.feed().distance_m(pilot), pilot_row(proxy, callsign, pilot, now));
  }
  Table table{{"PILOT", "AWAY km", "SHOWN", "DELAY ms", "FROM", "JITTER ms", "DRIFT ppm", "LOSS %"}};
  for (auto& [distance, row] : rows) table.rows.push_back(std::move(row));
  std::ranges::move(table.to_lines(), std::back_inserter(lines));
  return lines;
}

Dashboard::Dashboard(io::EventLoop& loop, Proxy& proxy)
    : proxy_(proxy), keyboard_(loop, [this](char key) { on_key(key); }), timer_(loop, [this] { refresh(); }) {
  if (keyboard_.available())
    announce("keys choose who is in the present: n nearby (+ and - for the distance), w wingmen, e everyone, o nobody");
  timer_.set(io::now());
}

void Dashboard::refresh() {
  const Time now = io::now();
  timer_.set(now + std::chrono::milliseconds{500});
  proxy_.set_utc_offset(io::unix_time() - io::now().time_since_epoch());
  if (const auto health = proxy_.link().health(now); std::exchange(health_, health) != health)
    announce(describe_link(proxy_, now));
  if (std::exchange(simulator_, proxy_.feed().simulator()) != proxy_.feed().simulator())
    announce(describe_simulator(proxy_.feed()));
  if (!panel_.visible()) return;
  std::vector<std::string> lines = status_lines(proxy_, now);
  lines.insert(lines.begin(), "");
  panel_.draw(lines);
}

void Dashboard::announce(const std::string& news) {
  panel_.erase();
  io::tell("{}\n", news);
}

void Dashboard::on_key(char key) {
  View view = proxy_.view();
  const std::size_t mode = std::string_view("nweo").find(to_lower({&key, 1}));
  if (mode != std::string_view::npos) view.present = static_cast<Present>(mode);
  if (key == '+' || key == '-') view.within_m = std::clamp(view.within_m * (key == '+' ? 2 : 0.5), 100.0, 2e7);
  proxy_.set_view(std::move(view));
  refresh();
}

}  // namespace flockwire::proxy
