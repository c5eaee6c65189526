#include "protocols/flightgear/gateway/claim.hpp"

namespace flockwire::server::fg {
namespace {

using namespace std::chrono_literals;

bool is_same_aircraft_nearby(const Pilot& holder, const flightgear::MessageView& message, double silent_s) {
  const double reach_m = 100 + 1.5 * glm::length(holder.motion.velocity_body_mps) * (silent_s + 1);
  return message.model() == holder.model && glm::distance(message.motion().ecef_m, holder.motion.ecef_m) < reach_m;
}

Claim judge_new_port(const Pilot& holder, const Endpoint& from, bool nearby, double clock_step_s, Time now) {
  const bool contested = holder.rival && now - holder.rival_at < 10s;
  const bool silent = to_seconds(now - holder.heard_at) > std::clamp(3 * holder.motion.lag_s, 1.0, 5.0);
  if (silent) return nearby ? Claim::moved : Claim::restarted;
  if (holder.earlier_endpoint == from && now - holder.moved_at < 10s) {
    return clock_step_s < 0 && now - holder.moved_at < 500ms ? Claim::duplicate : Claim::returned;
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
  const double clock_step_s = message.motion().time_s - holder.motion.time_s;
  const bool nearby = is_same_aircraft_nearby(holder, message, silent_s);
  const bool both_local = holder.origin.presence == Presence::local && origin.presence == Presence::local;
  if (both_local && holder.origin.endpoint.address == origin.endpoint.address) {
    return judge_new_port(holder, origin.endpoint, nearby, clock_step_s, now);
  }

  // Another address must also have the holder's clock, and wait longer. Relays may be silent for 2 s as a rule.
  const bool continues = nearby && std::abs(clock_step_s - silent_s) < 1;
  const double patience_s = holder.origin.presence == Presence::local ? 3 : 5;
  if (continues && silent_s > patience_s && holder.origin.presence != Presence::visitor) return Claim::moved;
  return continues && origin.presence == Presence::remote ? Claim::duplicate : Claim::rival;
}

}  // namespace flockwire::server::fg
