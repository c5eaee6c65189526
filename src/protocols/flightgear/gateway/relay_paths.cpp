#include "protocols/flightgear/gateway/relay_paths.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

constexpr std::size_t max_paths = 16;
/// A message that is older by more than this comes from a clock that was set back.
constexpr double longest_detour_s = 1;

}  // namespace

RelayPaths::RelayPaths(const Endpoint& main, const flightgear::Motion& latest, Time now)
    : paths_{main}, best_(main), main_heard_at_(now), remembered_from_s_(latest.time_s) {
  remember({main, latest.time_s, latest.ecef_m, true});
}

RelayPaths::Arrival RelayPaths::note(const Endpoint& from, bool by_main_path, const flightgear::Motion& motion,
                                     Time now) {
  if (by_main_path) {
    add(from);
    main_heard_at_ = now;
  }
  if (const Heard* original = match(from, motion)) {
    if (by_main_path) best_ = original->from;
    return Arrival::copy;
  }
  if (!by_main_path && !contains(from)) {
    remember({from, motion.time_s, motion.ecef_m, false});
    return Arrival::unrelated;
  }
  if (by_main_path && motion.time_s < remembered_from_s_ - longest_detour_s) {
    recent_ = {};
    remembered_from_s_ = motion.time_s;
  }
  if (motion.time_s < remembered_from_s_) return Arrival::copy;
  if (now - main_heard_at_ > dead_path_silence) best_ = from;
  remember({from, motion.time_s, motion.ecef_m, true});
  return Arrival::first;
}

const RelayPaths::Heard* RelayPaths::match(const Endpoint& from, const flightgear::Motion& motion) {
  const Heard* original = nullptr;
  for (const Heard& heard : recent_) {
    // One path may well bring the same message again: FlightGear repeats its last during an instant replay.
    if (heard.time_s != motion.time_s || heard.ecef_m != motion.ecef_m || heard.from == from) continue;
    if (contains(from)) add(heard.from);
    if (contains(heard.from)) add(from);
    if (heard.was_taken) original = &heard;
  }
  return original;
}

void RelayPaths::remember(const Heard& heard) {
  Heard& oldest = recent_[remembered_++ % recent_.size()];
  if (oldest.was_taken) remembered_from_s_ = oldest.time_s;
  oldest = heard;
}

bool RelayPaths::contains(const Endpoint& server) const {
  return std::ranges::find(paths_, server) != paths_.end();
}

void RelayPaths::add(const Endpoint& server) {
  if (paths_.size() < max_paths && !contains(server)) paths_.push_back(server);
}

}  // namespace flockwire::server::fg
