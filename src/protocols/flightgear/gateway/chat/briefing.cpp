#include "protocols/flightgear/gateway/chat/briefing.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::server::fg {
namespace {

using DelayBasis = motion::DelayEstimate::Basis;

/// Below this, a pilot is not bothered with advice.
constexpr double good_enough_m = 2;

bool is_measured(const Pilot& pilot) {
  return pilot.delay.basis != DelayBasis::guess && pilot.delay.basis != DelayBasis::clock;
}

std::string describe_link(const Pilot& pilot) {
  const double ping_ms = 2e3 * to_seconds(pilot.delay.delay);
  if (pilot.delay.basis == DelayBasis::guess) return fmt::format("Your ping is a guess: {:.0f} ms", ping_ms);
  const std::string_view source = pilot.delay.basis == DelayBasis::typed ? "as you typed it"
                                  : is_measured(pilot)                   ? "measured"
                                                                         : "if your clock is true";
  return fmt::format("Your ping is {:.0f} ms, {}", ping_ms, source);
}

std::string advise(const Pilot& pilot, const Sighting& sighting, const Settings& settings) {
  if (!is_measured(pilot) && pilot.profile && pilot.profile->check && !pilot.profile->is_checked()) {
    return fmt::format("Your browser took another path than FlightGear. If both use one line, type /ping {:.0f}",
                       1e3 * to_seconds(pilot.profile->check->round_trip));
  }
  if (!is_measured(pilot)) {
    return settings.page_url.empty() ? "To improve it, type your ping in ms, as in /ping 80"
                                     : "To improve it, measure your link at " + settings.page_url;
  }
  if (sighting.off_m() < good_enough_m) return {};
  if (sighting.aircraft != nullptr && !is_measured(*sighting.aircraft) &&
      sighting.by_their_link_m > sighting.by_display_m) {
    return fmt::format("To improve it, ask {} to measure their link too",
                       printable(trim(sighting.aircraft->callsign.text())));
  }
  const bool display_is_worst = sighting.by_display_m > std::max(sighting.by_own_link_m, sighting.by_prediction_m);
  return display_is_worst ? "To improve it, turn on simple time in FlightGear's lag settings, or run flockwire proxy"
                          : "";
}

}  // namespace

std::vector<std::string> brief(const Pilot& pilot, const Compensator& compensator, const Settings& settings) {
  if (pilot.runs_proxy) return {"You run a proxy, which compensates lag for you. The server leaves that to it."};
  const auto sighting = compensator.sighting(pilot);
  if (!sighting || settings.present == presenter::Present::nobody)
    return {"This server is not compensating lag for you."};
  if (pilot.profile && !pilot.profile->wants_compensation)
    return {"Lag compensation is off. Type /lag on to turn it on."};

  const double off_m = sighting->off_m();
  const std::string who = sighting->aircraft != nullptr
                              ? printable(trim(sighting->aircraft->callsign.text()))
                              : fmt::format("a wingman at {:.0f} kt", Sighting::typical_speed_kt);
  std::vector lines{fmt::format("Lag compensation is on: {} is within about {:.{}f} m. {}. /help", who, off_m,
                                off_m < good_enough_m ? 1 : 0, describe_link(pilot))};
  if (std::string advice = advise(pilot, *sighting, settings); !advice.empty()) lines.push_back(std::move(advice));
  if (compensator.is_shedding()) lines.emplace_back("The server is busy, so it compensates only the nearest, if any.");
  return lines;
}

}  // namespace flockwire::server::fg
