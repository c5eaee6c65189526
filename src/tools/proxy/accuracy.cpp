#include "tools/proxy/accuracy.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace flockwire::proxy {
namespace {

constexpr double near_enough_m = 1;

std::string advice_on_delay(const Proxy& proxy, const std::string& callsign, motion::DelayEstimate::Basis basis) {
  using Basis = motion::DelayEstimate::Basis;
  const std::string name = printable(callsign);
  if (basis == Basis::true_clock) return "the clocks are known no better; a nearer time server would help";
  if (basis == Basis::typed || basis == Basis::round_trip) {
    return "a path can be slower one way; if you both run the proxy with --ntp, it measures that";
  }
  if (proxy.has_proxy(callsign)) return "their proxy has not measured its link yet";
  const std::string_view check_ours = proxy.utc().uncertainty ? "" : ", and check yours with --ntp";
  return fmt::format("{}; ask them to run the proxy too, or if their clock is true, add --true-clock {}{}",
                     basis == Basis::clock ? "their delay is judged by clocks that may be wrong"
                                           : "their delay is a guess, since the clocks do not agree",
                     name, check_ours);
}

std::string advice_on_display(const presenter::SimulatorFeed& feed) {
  if (!feed.kind().release) return "your aircraft does not show FlightGear's release; name it with --flightgear";
  return "FlightGear's frames cannot be seen from here; turn on simple time in its lag settings";
}

}  // namespace

Accuracy accuracy_of(const Proxy& proxy, const std::string& callsign, const presenter::RemotePilot& pilot) {
  const double speed_mps = glm::length(pilot.sample().state.velocity_mps);
  const motion::DelayEstimate delay = proxy.delay_of(callsign, pilot);
  if (!pilot.lead()) return {speed_mps * to_seconds(delay.delay + pilot.past_lag())};
  const double by_delay_m = speed_mps * to_seconds(delay.uncertainty);
  const double by_display_m = speed_mps * to_seconds(proxy.feed().display_uncertainty());
  const double by_prediction_m = pilot.prediction_error_m();
  Accuracy accuracy{std::hypot(by_delay_m, by_display_m, by_prediction_m)};
  if (!(accuracy.off_m >= near_enough_m)) return accuracy;
  if (by_prediction_m > std::max(by_delay_m, by_display_m)) {
    accuracy.advice = "they manoeuvre faster than their messages come; a nearer server or a steadier link would help";
  } else {
    accuracy.advice =
        by_display_m > by_delay_m ? advice_on_display(proxy.feed()) : advice_on_delay(proxy, callsign, delay.basis);
  }
  return accuracy;
}

}  // namespace flockwire::proxy
