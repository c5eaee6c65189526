#include "protocols/flightgear/presenter/far_link.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace flockwire::presenter {
namespace {

constexpr std::uint32_t stamps_between_judgements = 10;
/// Steady frames start on a step of the clock, and get to the network about this much later than the promptest.
constexpr Duration steady_frames_lateness = std::chrono::microseconds{700};

}  // namespace

void FarLink::on_own_message(Duration stamp, SimulatorClock::Beat beat, const SimulatorClock& clock) {
  const Duration gap = stamp - std::exchange(last_stamp_, stamp);
  if (beat != SimulatorClock::Beat::steady) return;
  steady_.observe(gap, clock.interval());
  // Stamps are rounded down to a step. Spreading them evenly over it gives their frames' true spread back.
  const double share = std::fmod(++stamps_ * std::numbers::phi, 1.0);
  rhythm_.note(Time{stamp + from_seconds(share * SimulatorClock::step_s)});
  if (!steady_.is_steady() && stamps_ % stamps_between_judgements == 0) rhythm_.judge(clock.interval());
}

Duration FarLink::frame_uncertainty() const {
  return steady_.is_steady() ? steady_.uncertainty() : rhythm_.uncertainty();
}

// Messages come late by the link's jitter, and because their frame was late for its step. We take the jitter to be the
// same on the way back. A frame that is late reads messages that its clock has not reached.
Duration FarLink::read_to_draw(Release release, const SimulatorClock& clock) const {
  const Duration lateness = std::max(clock.usual_lateness(), Duration{});
  const Duration of_frames =
      std::min(lateness, steady_.is_steady() ? steady_frames_lateness : from_seconds(SimulatorClock::step_s / 2));
  const Duration jitter = lateness - of_frames;
  return (release == Release::v2024_1 ? usual_frame() : Duration{}) + jitter - of_frames;
}

}  // namespace flockwire::presenter
