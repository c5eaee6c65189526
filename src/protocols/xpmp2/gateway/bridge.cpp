#include "protocols/xpmp2/gateway/bridge.hpp"

#include "protocols/xpmp2/mapping.hpp"

namespace flockwire::xpmp2 {
namespace {

/// Our beacons do not wake our own sender, and a stock receiver sends its own only after 15 s of silence.
constexpr Duration bridge_beacon_interval = std::chrono::milliseconds{15500};
constexpr Duration twin_memory = std::chrono::seconds{2};

BridgeOptions with_bridge_id(BridgeOptions options) {
  options.sender.id = SenderId::from_random(options.random, true);
  return options;
}

/// It listens even with from_lan off, to notice twins.
ReceiverOptions receiver_options(const BridgeOptions& options) {
  return {.group = options.sender.group,
          .own_id = options.sender.id,
          .beacon_interval = options.from_lan ? std::optional(bridge_beacon_interval) : std::nullopt,
          .track_motion = false};
}

/// Whether the two are as close as copies of one aircraft would be, if one had come half a second late.
bool fly_as_one(const RemoteAircraft& aircraft, const world::Update& update) {
  const Kinematics& state = aircraft.sample.state;
  const Vec3 then_m = state.position_m + state.velocity_mps * to_seconds(update.sampled_at - aircraft.sampled_at);
  const double speed_mps = std::max(glm::length(state.velocity_mps), glm::length(update.sample.state.velocity_mps));
  return glm::distance(then_m, update.sample.state.position_m) < 5 + speed_mps / 2;
}

/// A native client may use the World for a local Cartesian frame.
bool is_near_earth(const Vec3& position_m) {
  const double radius_m = glm::length(position_m);
  return radius_m > 6.3e6 && radius_m < 1e8;
}

}  // namespace

Bridge::Bridge(world::World& world, BridgeOptions options)
    : world_(world),
      options_(with_bridge_id(std::move(options))),
      sender_(options_.sender),
      receiver_(receiver_options(options_)) {
  sender_.on_tick([this](Aircraft& aircraft, Time now) { bring_up_to_date(aircraft, now); });
  receiver_.on_update([this](const RemoteAircraft& aircraft) { welcome(aircraft); });
  receiver_.on_remove([this](const RemoteAircraft& aircraft) { dismiss(aircraft); });
  world_.add_observer(*this);
  for (const auto& entry : world_.entities()) Bridge::on_update(entry.second);
}

Bridge::~Bridge() {
  world_.remove_observer(*this);
  for (auto& entry : guests_) withdraw(entry.second);
}

void Bridge::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  if (options_.to_lan) sender_.receive(from, datagram, now, out);
  receiver_.receive(from, datagram, now, out);
}

void Bridge::advance(Time now, DatagramSink& out) {
  sender_.advance(now, out);
  receiver_.advance(now, out);
}

Time Bridge::next_deadline() const {
  return std::min(sender_.next_deadline(), receiver_.next_deadline());
}

void Bridge::on_update(const world::Entity& entity) {
  if (entity.owner.protocol == protocol_name || !is_near_earth(entity.latest.sample.state.position_m)) return;
  const AircraftId id = enrol(entity);
  if (!options_.to_lan) return;
  Pilot& pilot = pilots_.at(id);
  motion::Sample local = entity.latest.sample;
  local.stamp = std::min(entity.latest.sampled_at, entity.heard_at).time_since_epoch();
  pilot.tracker.push(local);
  pilot.controls = entity.latest.controls;
  if (is_on_lan_already(entity)) {
    sender_.remove(id);
    pilot.is_sent = false;
    return;
  }
  if (pilot.is_sent && pilot.identity == entity.identity) return;
  pilot.identity = entity.identity;
  Aircraft aircraft{.id = id,
                    .description = describe_entity(entity.identity, options_.types, options_.sender.settings)};
  aircraft.description.draw_label = options_.draw_labels;
  // If the sender is full, the next update tries again.
  pilot.is_sent = static_cast<bool>(sender_.put(aircraft));
}

AircraftId Bridge::enrol(const world::Entity& entity) {
  if (const auto known = pilot_ids_.find(entity.id); known != pilot_ids_.end()) {
    if (pilots_.at(known->second).identity.name == entity.identity.name) return known->second;
    on_remove(entity);
  }
  AircraftId id = stable_id(entity.identity.name);
  // Starting from the entity's number keeps this short where many share a name.
  for (auto attempt = static_cast<unsigned>(entity.id); pilots_.contains(id); ++attempt) {
    id = stable_id(entity.identity.name, attempt);
  }
  pilots_.emplace(id, Pilot{entity.id, entity.identity, motion::Tracker({.history = 4}), {}});
  pilots_by_name_.emplace(entity.identity.name, entity.id);
  return pilot_ids_[entity.id] = id;
}

void Bridge::on_remove(const world::Entity& entity) {
  const auto id = pilot_ids_.extract(entity.id);
  if (id.empty()) return;
  const auto [first, last] = pilots_by_name_.equal_range(pilots_.at(id.mapped()).identity.name);
  pilots_by_name_.erase(std::find_if(first, last, [&](const auto& entry) { return entry.second == entity.id; }));
  pilots_.erase(id.mapped());
  sender_.remove(id.mapped());
}

/// Of two bridges that have the same pilot, the one with the lower id sends it.
bool Bridge::is_on_lan_already(const world::Entity& entity) {
  const auto named = guests_by_callsign_.find(entity.identity.name);
  const RemoteAircraft* aircraft = named == guests_by_callsign_.end() ? nullptr : receiver_.find(named->second);
  if (aircraft == nullptr) return false;
  Guest& guest = guests_.at(named->second);
  if (fly_as_one(*aircraft, entity.latest)) guest.twin_until = entity.heard_at + twin_memory;
  const SenderId& other = aircraft->sender->id;
  return entity.heard_at < guest.twin_until && (!other.is_bridge() || other < sender_.id());
}

void Bridge::bring_up_to_date(Aircraft& aircraft, Time now) {
  Pilot& pilot = pilots_.at(aircraft.id);
  const Kinematics state = pilot.tracker.show(now.time_since_epoch()).state;
  aircraft.pose.place = geo::to_geodetic(state.position_m);
  aircraft.pose.angles = geo::to_euler(aircraft.pose.place, state.attitude);
  apply_controls(pilot.controls, glm::length(state.velocity_mps), aircraft);
}

void Bridge::welcome(const RemoteAircraft& aircraft) {
  if (!aircraft.reported.description.visible) return dismiss(aircraft);
  Guest& guest = guests_[aircraft.local_id];
  if (guest.callsign.empty() || clashes_with_pilot(aircraft, guest)) choose_callsign(aircraft, guest);
  const bool is_a_pilot = aircraft.sender->id.is_bridge() && aircraft.heard_at < guest.twin_until;
  if (options_.from_lan && !is_a_pilot && !(options_.is_banned && options_.is_banned(guest.callsign))) {
    publish(aircraft, guest);
  } else {
    withdraw(guest);
  }
}

/// Labels can change in every refresh, so a callsign is kept until a pilot wants it.
void Bridge::choose_callsign(const RemoteAircraft& aircraft, Guest& guest) {
  withdraw(guest);
  guests_by_callsign_.erase(guest.callsign);
  unsigned attempt = 0;
  do {
    guest.callsign = make_callsign(aircraft.reported, attempt++);
  } while (guests_by_callsign_.contains(guest.callsign) || clashes_with_pilot(aircraft, guest));
  guests_by_callsign_[guest.callsign] = aircraft.local_id;
}

bool Bridge::clashes_with_pilot(const RemoteAircraft& aircraft, Guest& guest) const {
  const auto named = pilots_by_name_.find(guest.callsign);
  const world::Entity* pilot = named == pilots_by_name_.end() ? nullptr : world_.find(named->second);
  if (pilot == nullptr) return false;
  if (fly_as_one(aircraft, pilot->latest)) guest.twin_until = aircraft.heard_at + twin_memory;
  return aircraft.heard_at >= guest.twin_until;
}

void Bridge::publish(const RemoteAircraft& aircraft, Guest& guest) {
  const Description& description = aircraft.reported.description;
  const world::Update update{.sample = aircraft.sample,
                             .sampled_at = aircraft.sampled_at,
                             .controls = to_controls(aircraft.reported),
                             .link = {.jitter = aircraft.jitter, .loss = aircraft.loss}};
  const bool same_model = guest.type == description.type && guest.airline == description.airline;
  if (guest.entity && same_model && world_.update(*guest.entity, update, aircraft.heard_at)) return;

  withdraw(guest);
  guest.type = description.type;
  guest.airline = description.airline;
  const RemoteSender& sender = *aircraft.sender;
  const Settings& settings = sender.settings ? *sender.settings : options_.sender.settings;
  const std::string_view type = description.type.view();
  const std::string_view model = options_.types.model_for(type == settings.ground_vehicle_type.view() ? "ZZZC" : type,
                                                          description.airline.view(), settings.fallback_type.view());
  const world::Owner owner{.protocol = std::string(protocol_name),
                           .origin = to_string(sender.address),
                           .relayable = options_.relay && !sender.id.is_bridge()};
  const world::Identity identity{.name = guest.callsign,
                                 .model = std::string(model),
                                 .type = std::string(type),
                                 .airline = std::string(description.airline.view())};
  if (const auto added = world_.add(owner, identity, update, aircraft.heard_at)) guest.entity = *added;
}

void Bridge::withdraw(Guest& guest) {
  if (const auto entity = std::exchange(guest.entity, std::nullopt)) world_.remove(*entity);
}

void Bridge::dismiss(const RemoteAircraft& aircraft) {
  const auto guest = guests_.extract(aircraft.local_id);
  if (guest.empty()) return;
  withdraw(guest.mapped());
  guests_by_callsign_.erase(guest.mapped().callsign);
}

}  // namespace flockwire::xpmp2
