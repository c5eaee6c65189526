#include "protocols/flightgear/gateway/present/link_prober.hpp"

#include "server/access/secrets.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

/// The quickest of the latest few is the path's own. Fewer than the least could all have met a queue.
constexpr std::size_t kept_round_trips = 8;
constexpr std::size_t least_echo_round_trips = 3;
constexpr std::chrono::seconds settled_interval{15};
/// Many routers never answer, and are then left alone for a long time.
constexpr int most_unanswered = 5;
constexpr std::chrono::minutes deaf_interval{10};
constexpr int most_echoes_at_once = 20;

}  // namespace

void LinkProber::probe(Time now) {
  int sent = 0;
  server_.roster().for_each([&](const Pilot& pilot) {
    const Address& address = pilot.origin.endpoint.address;
    const bool is_proven =
        now - std::max(pilot.joined_at, pilot.moved_at) >= flying_time && now - pilot.heard_at < interval;
    if (!is_proven || !pilot.profile || !address.is_v4() || !server_.compensator().is_viewer(pilot)) return;
    Target& target = targets_[address];
    target.seen_at = now;
    if (target.round_trips.size() >= least_echo_round_trips)
      pilot.profile->icmp_round_trip = std::ranges::min(target.round_trips);
    if (now >= target.due_at && sent++ < most_echoes_at_once) ping(address, target, now);
  });
  std::erase_if(targets_, [now](const auto& entry) { return now - entry.second.seen_at > deaf_interval; });
}

void LinkProber::ping(const Address& address, Target& target, Time now) {
  // The caller's timer is never exact, so half an interval is given away.
  target.due_at = now + (target.round_trips.size() < kept_round_trips ? Duration{interval} / 2 : settled_interval);
  if (++target.unanswered >= most_unanswered) target.due_at = now + deaf_interval;
  target.sent_at = now;
  target.nonce = random_number();
  send_(address, *target.nonce);
}

void LinkProber::take_reply(const Address& from, std::uint64_t nonce, Time now) {
  const auto found = targets_.find(from);
  if (found == targets_.end() || found->second.nonce != nonce) return;
  Target& target = found->second;
  target.nonce.reset();
  target.unanswered = 0;
  target.due_at = std::min<Time>(target.due_at, now + settled_interval);
  if (target.round_trips.size() == kept_round_trips) target.round_trips.pop_front();
  target.round_trips.push_back(now - target.sent_at);
}

}  // namespace flockwire::server::fg
