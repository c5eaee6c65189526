#include "protocols/flightgear/gateway/claim.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

using namespace std::chrono_literals;

/// A rival, or the port that a pilot has moved from, is remembered for this long.
constexpr Duration dispute_memory = 10s;
/// For this long after a move, an older message from the earlier port is one that was still on its way.
constexpr Duration in_flight_time = 500ms;
/// How long the holder must be silent before another address may take over. Relays are often silent for 2 s.
constexpr double local_silence_s = 3;
constexpr double relayed_silence_s = 5;

/// Whether it is the same model, within 100 m of where the holder could have flown at one and a half times its speed.
bool is_same_aircraft_nearby(const Pilot& holder, const flightgear::MessageView& message, double silent_s) {
  const double reach_m = 100 + 1.5 * glm::length(holder.latest.velocity_body_mps) * (silent_s + 1);
  return message.model() == holder.model && glm::distance(message.motion().ecef_m, holder.latest.ecef_m) < reach_m;
}

/// Judges a message from the holder's address but another port, as after a NAT's rebinding or a restart.
Claim judge_new_port(const Pilot& holder, const Endpoint& from, bool nearby, double clock_step_s, Time now) {
  const bool contested = holder.rival && now - holder.rival_at < dispute_memory;
  // The holder has missed three messages.
  const bool silent = to_seconds(now - holder.heard_at) > std::clamp(3 * holder.latest.lag_s, 1.0, 5.0);
  if (silent) return nearby ? Claim::moved : Claim::restarted;
  if (holder.earlier_endpoint == from && now - holder.moved_at < dispute_memory) {
    return clock_step_s < 0 && now - holder.moved_at < in_flight_time ? Claim::duplicate : Claim::returned;
  }
  return nearby && !contested ? Claim::moved : Claim::rival;
}

}  // namespace

bool is_same_origin(const Origin& a, const Origin& b) {
  if (a.presence != b.presence) return false;
  if (a.presence == Presence::local) return a.endpoint == b.endpoint;
  return a.relay == b.relay && a.endpoint.address == b.endpoint.address;
}

Claim judge_claim(const Pilot& holder, const Origin& origin, const flightgear::MessageView& message, Time now) {
  if (is_same_origin(holder.origin, origin)) return Claim::holder;
  if (!message.is_position()) return Claim::rival;
  const double silent_s = to_seconds(now - holder.heard_at);
  const double clock_step_s = message.motion().time_s - holder.latest.time_s;
  const bool nearby = is_same_aircraft_nearby(holder, message, silent_s);
  const bool both_local = holder.origin.presence == Presence::local && origin.presence == Presence::local;
  if (both_local && holder.origin.endpoint.address == origin.endpoint.address) {
    return judge_new_port(holder, origin.endpoint, nearby, clock_step_s, now);
  }

  // From another address, the message must also continue the holder's clock to within a second.
  const bool continues = nearby && std::abs(clock_step_s - silent_s) < 1;
  const double needed_silence_s = holder.origin.presence == Presence::local ? local_silence_s : relayed_silence_s;
  if (continues && silent_s > needed_silence_s && holder.origin.presence != Presence::visitor) return Claim::moved;
  return continues && origin.presence == Presence::remote ? Claim::duplicate : Claim::rival;
}

}  // namespace flockwire::server::fg
