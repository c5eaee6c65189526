// How pilots come, move and go.

#include "protocols/flightgear/gateway/claim.hpp"
#include "protocols/flightgear/gateway/server.hpp"

#include <flockwire/geodesy/geodesy.hpp>

namespace flockwire::server::fg {
namespace {

constexpr std::chrono::milliseconds expiry_interval{250};
/// A crowd that falls silent at once leaves in small groups, so that nobody else's messages wait for that.
constexpr int most_expiries_at_once = 25;
constexpr std::chrono::milliseconds pause_between_expiries{5};

TokenBucket pilot_bucket(const Settings& settings) {
  return {settings.max_pilot_rate_hz, 2 * settings.max_pilot_rate_hz};
}

/// The other server logs its own pilots.
LogLevel level_for(const Pilot& pilot) {
  return pilot.origin.presence == Presence::local ? LogLevel::info : LogLevel::debug;
}

}  // namespace

Server::Server(const Surroundings& surroundings, Settings settings)
    : Gateway(surroundings.world, protocol_name), around_(surroundings) {
  configure(std::move(settings));
}

void Server::configure(Settings settings) {
  settings_ = std::move(settings);
  limits_.configure(settings_);
  router_.configure();
  compensator_.configure();
  visitors_.configure();
  review_visitors();
  roster_.for_each([&](Pilot& pilot) { pilot.rate = pilot_bucket(settings_); });
  review_remote_pilots();
}

void Server::set_peer_address(const std::string& name, const Endpoint& endpoint,
                              const std::vector<Endpoint>& known_as) {
  for (auto* peers : {&router_.relays, &router_.crossfeeds}) {
    for (Peer& peer : *peers) {
      if (to_string(peer.name) != name) continue;
      peer.endpoint = endpoint;
      peer.known_as = known_as;
    }
  }
  review_remote_pilots();
}

void Server::review_remote_pilots() {
  roster_.for_each([&](Pilot& pilot) {
    if (pilot.origin.presence != Presence::remote) return;
    // The relays may have been renumbered.
    pilot.second_relay = no_peer;
    if (pilot.origin.in_cluster) return router_.place(pilot);
    const auto origin = trusted_origin(pilot.origin.endpoint);
    pilot.origin.relay = origin ? origin->relay : no_peer;
    pilot.source = describe(pilot.origin);
    pilot.track = nullptr;
    router_.place(pilot);
    if (!origin) remove(pilot, "is behind a server that is no longer trusted");
  });
}

void Server::enforce_bans() {
  roster_.for_each([&](Pilot& pilot) {
    if (pilot.origin.presence == Presence::visitor) return;
    const bool has_banned_address = !pilot.origin.in_cluster && around_.bans.blocks(pilot.origin.endpoint.address);
    if (has_banned_address || around_.bans.blocks_name(pilot.callsign.full_text())) {
      remove(pilot, "is banned");
    } else if (judge_access(pilot.origin, pilot.callsign.full_text())) {
      remove(pilot, "is no longer admitted");
    }
  });
}

Server::Verdict Server::judge_access(const Origin& origin, std::string_view callsign) const {
  if (reads_chat() && poses_as_server(callsign)) return Drop::callsign_reserved;
  if (origin.is_vouched_for) return std::nullopt;
  // The operator trusts the relays, but they cannot vouch for a callsign's owner.
  if (origin.presence == Presence::remote) {
    return around_.access.is_reserved(callsign) ? Verdict(Drop::callsign_reserved) : std::nullopt;
  }
  const Access::Verdict verdict = around_.access.judge(callsign, origin.endpoint.address);
  if (verdict == Access::Verdict::admitted || origin.endpoint == own_source_) return std::nullopt;
  return verdict == Access::Verdict::stranger ? Drop::not_invited : Drop::callsign_reserved;
}

Server::Verdict Server::check_access(const Origin& origin, const flightgear::MessageView& message, Time now) {
  const Pilot* holder = roster_.find(message.full_callsign());
  if (holder != nullptr && is_same_origin(holder->origin, origin)) return std::nullopt;
  const Verdict refused = judge_access(origin, message.full_callsign());
  if (refused && origin.presence == Presence::local) cockpit_.listen_to_stranger(origin.endpoint.address, message, now);
  return refused;
}

/// The cluster's pilots have a limit of their own, so that they cannot keep this server's out.
bool Server::is_full_for(const Origin& origin) const {
  const std::size_t others = roster_.size() - roster_.count(Presence::visitor) - roster_.count_in_cluster();
  return (origin.in_cluster ? roster_.count_in_cluster() : others) >= settings_.max_pilots;
}

Result<Pilot*, Drop> Server::admit(const Origin& origin, const flightgear::MessageView& message, Time now) {
  if (around_.bans.blocks_name(message.full_callsign())) return Drop::banned;
  if (!message.is_position()) return Drop::not_registered;
  if (is_full_for(origin)) return Drop::server_full;
  if (origin.presence == Presence::local &&
      limits_.pilots_at(origin.endpoint.address) >= settings_.max_pilots_per_address) {
    return Drop::address_full;
  }
  if (const Verdict refused = ask_cluster_for(origin, message.full_callsign(), now)) return *refused;
  Pilot& pilot = roster_.add(message.full_callsign(), origin, now);
  pilot.source = describe(origin);
  pilot.model = message.model();
  pilot.range_m = settings_.range_nm * geo::metres_per_nautical_mile;
  pilot.rate = pilot_bucket(settings_);
  enter_origin(pilot);
  expiry_check_ = std::min(expiry_check_, now + expiry_interval);
  around_.log.write(level_for(pilot),
                    fmt::format("{} joined from {} in {}", message.full_callsign(), pilot.source, pilot.model));
  return &pilot;
}

void Server::move(Pilot& pilot, const Origin& to, Time now) {
  around_.log.info("{} moved from {} to {}", pilot.callsign.full_text(), describe(pilot.origin), describe(to));
  const bool stays_local = pilot.origin.presence == Presence::local && to.presence == Presence::local;
  pilot.earlier_endpoint = pilot.origin.endpoint;
  pilot.moved_at = now;
  pilot.paths.reset();
  pilot.told_delay.reset();
  pilot.second_relay = no_peer;
  compensator_.remove(pilot);
  cockpit_.remove(pilot);
  pilot.profile.reset();
  // The pilot may have stopped using a proxy. If not, that is soon recognised again.
  pilot.runs_proxy = pilot.gets_originals = false;
  // The new address is as unproven as a newcomer's.
  if (to.endpoint.address != pilot.origin.endpoint.address) {
    router_.remove(pilot);
    pilot.received = 0;
  }
  if (stays_local) {
    pilot.address_rate = &limits_.add_pilot(to.endpoint.address);
    limits_.remove_pilot(pilot.origin.endpoint.address);
  } else {
    leave_origin(pilot);
  }
  roster_.set_origin(pilot, to);
  if (!stays_local) enter_origin(pilot);
  router_.place(pilot);
  pilot.source = describe(to);
  pilot.track = nullptr;
}

/// The origin follows the best path, because our own pilots' messages go back that way.
RelayPaths::Arrival Server::follow_paths(Pilot& pilot, const Origin& origin, const flightgear::MessageView& message,
                                         Time now) {
  using Arrival = RelayPaths::Arrival;
  const bool by_main_path = is_same_origin(pilot.origin, origin);
  if (by_main_path && (!pilot.paths || !message.is_position())) return Arrival::first;
  if (!message.is_position())
    return pilot.paths && pilot.paths->contains(origin.endpoint) ? Arrival::copy : Arrival::unrelated;

  if (!pilot.paths) pilot.paths = std::make_unique<RelayPaths>(pilot.origin.endpoint, pilot.latest, pilot.heard_at);
  const Arrival arrival = pilot.paths->note(origin.endpoint, by_main_path, message.motion(), now);
  if (arrival == Arrival::first && !by_main_path && origin.relay != no_peer) {
    pilot.second_relay = origin.relay;
    pilot.second_relay_until = now + RelayPaths::dead_path_silence;
  }
  if (pilot.paths->best() == pilot.origin.endpoint) return arrival;
  // Nothing is sent to a server that is only whitelisted, so it must not take the place of a relay.
  if (const auto best = trusted_origin(pilot.paths->best()); best && best->relay != no_peer) {
    roster_.set_origin(pilot, *best);
    pilot.source = describe(*best);
    pilot.track = nullptr;
    router_.place(pilot);
  }
  return arrival;
}

void Server::note_rival(Pilot& holder, const Endpoint& rival, Time now) {
  if (!holder.rival || now - holder.rival_at > settings_.expire) {
    around_.log.warning("callsign clash: {} is held by {}, so {} is refused", holder.callsign.full_text(),
                        describe(holder.origin), to_string(rival));
  }
  holder.rival = rival;
  holder.rival_at = now;
}

void Server::remove(Pilot& pilot, std::string_view why) {
  around_.log.write(level_for(pilot), fmt::format("{} left: {}", pilot.callsign.full_text(), why));
  leave_origin(pilot);
  withdraw(pilot.slot);
  compensator_.remove(pilot);
  cockpit_.remove(pilot);
  router_.remove(pilot);
  roster_.remove(pilot);
}

void Server::expire_pilots(Time now) {
  int expired = 0;
  roster_.for_each([&](Pilot& pilot) {
    const bool expires = pilot.origin.presence != Presence::visitor && now - pilot.heard_at > settings_.expire;
    if (expires && ++expired <= most_expiries_at_once) remove(pilot, "fell silent");
  });
  router_.shedder.set_has_cheaper_work(compensator_.shows_any());
  router_.shedder.tell(around_.log, now);
  const bool has_work = roster_.size() > 0 || router_.shedder.is_shedding(now);
  expiry_check_ = has_work ? now + (expired > most_expiries_at_once ? pause_between_expiries : expiry_interval) : never;
}

void Server::enter_origin(Pilot& pilot) {
  if (pilot.origin.presence != Presence::local) return;
  pilot.address_rate = &limits_.add_pilot(pilot.origin.endpoint.address);
  if (around_.cluster != nullptr) around_.cluster->hold(pilot.callsign.full_text(), pilot.heard_at);
  if (on_local_change) on_local_change(pilot, true);
}

void Server::leave_origin(Pilot& pilot) {
  if (pilot.origin.presence != Presence::local) return;
  pilot.address_rate = nullptr;
  limits_.remove_pilot(pilot.origin.endpoint.address);
  if (around_.cluster != nullptr) around_.cluster->release(pilot.callsign.full_text());
  if (on_local_change) on_local_change(pilot, false);
}

}  // namespace flockwire::server::fg
