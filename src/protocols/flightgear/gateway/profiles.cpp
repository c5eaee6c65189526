#include "protocols/flightgear/gateway/profiles.hpp"

#include "server/access/invitations.hpp"

#include <algorithm>

namespace flockwire::server::fg {

void Profile::take(const LinkCheck& link_check) {
  is_briefed = false;
  // A check by another path must not spoil a good one.
  if (link_check.browser != address && is_checked()) return;
  check = link_check;
  if (is_checked()) typed_round_trip.reset();
}

void Profile::add_to(motion::DelayEvidence& evidence) const {
  if (typed_round_trip) evidence.typed = *typed_round_trip / 2;
  evidence.round_trip = check && is_checked() ? check->round_trip : icmp_round_trip;
  // A phone or an IPv6 route may be far slower than the simulator's path, so a plausible clock counts for more.
  if (check && !is_checked()) evidence.guess = std::min(check->round_trip / 2, motion::longest_claim);
}

std::shared_ptr<Profile> Profiles::of(std::string_view callsign, const Address& address, Time now) {
  while (!entries_.empty() && (entries_.size() >= max_profiles || now - entries_.front().used_at > lifetime)) {
    // One that a pilot still holds is in use.
    if (entries_.size() < max_profiles && entries_.front().profile.use_count() > 1) {
      entries_.front().used_at = now;
      entries_.splice(entries_.end(), entries_, entries_.begin());
      continue;
    }
    index_.erase(entries_.front().key);
    entries_.pop_front();
  }
  const auto [found, added] = index_.try_emplace({callsign_key(callsign), address});
  if (added)
    found->second = entries_.insert(entries_.end(), {found->first, now, std::make_shared<Profile>(Profile{address})});
  entries_.splice(entries_.end(), entries_, found->second);
  found->second->used_at = now;
  return found->second->profile;
}

}  // namespace flockwire::server::fg
