#include "protocols/xpmp2/tools/replayer.hpp"

#include "protocols/xpmp2/mapping.hpp"
#include "protocols/xpmp2/records.hpp"

#include <fmt/core.h>

namespace flockwire::tools {
namespace {

constexpr std::size_t max_replayed_aircraft = 65536;
constexpr std::size_t max_replayed_senders = 1024;

/// A renamed aircraft gets an id of its own, so that it can fly beside its original.
xpmp2::AircraftId played_id(xpmp2::AircraftId recorded, const Role& role) {
  return role.renamed ? xpmp2::stable_id(role.name) : recorded;
}

std::uint16_t at_speed(std::uint16_t elapsed_steps, double speed) {
  return static_cast<std::uint16_t>(std::min(std::round(elapsed_steps / speed), 65535.0));
}

geo::Geodetic offset_place(const geo::Geodetic& place, const xpmp2::Attitude& attitude, const Role& role) {
  if (role.offset_m == Vec3{0}) return place;
  return geo::to_geodetic(geo::to_ecef(place) + geo::to_attitude(place, attitude.angles()) * role.offset_m);
}

}  // namespace

Xpmp2Replayer::Xpmp2Replayer() : receiver_({.track_motion = false, .wait_for_velocity = false}) {
  receiver_.on_update([this](const xpmp2::RemoteAircraft& aircraft) { note_update(aircraft); });
}

void Xpmp2Replayer::replay(const capture::Datagram& datagram, Stage& stage) {
  if (!xpmp2::decode(datagram.bytes, recorded_)) return;
  source_ = {datagram.from.address, recorded_.header.sender.plugin_id};
  sampled_at_.reset();
  NoDatagrams nowhere;
  receiver_.advance(datagram.time, nowhere);
  receiver_.receive(datagram.from, datagram.bytes, datagram.time, nowhere);

  played_ = {.header = recorded_.header, .settings = recorded_.settings};
  xpmp2::Header& header = played_.header;
  if (header.type != xpmp2::MessageType::beacon) header.sender.plugin_id = plugin_id();
  if (stage.speed() != 1) header.sender.session = header.stamp = 0;
  play_records(stage);

  const Time time = stage.removes_jitter() ? sampled_at_.value_or(datagram.time) : datagram.time;
  const auto send = [&](xpmp2::MessageType type, std::uint8_t version) {
    header.type = type;
    header.version = version;
    xpmp2::encode(played_, bytes_);
    const bool has_body = bytes_.size() > xpmp2::header_size || type == xpmp2::MessageType::beacon;
    if (has_body) stage.send(fmt::format("{}/{}", to_string(source_.first), source_.second), time, bytes_);
  };
  if (recorded_.header.type == xpmp2::MessageType::settings) {
    owed_settings_.erase(source_);
    if (!stage.has_begun() && owed_settings_.size() < max_replayed_senders)
      owed_settings_[source_] = recorded_.settings;
  } else if (stage.has_begun() && owed_settings_.contains(source_)) {
    played_.settings = owed_settings_.extract(source_).mapped();
    send(xpmp2::MessageType::settings, 0);
  }
  send(recorded_.header.type, recorded_.header.version);
  if (recorded_.header.type == xpmp2::MessageType::position) {
    send(xpmp2::MessageType::details, xpmp2::newest_details_version);
  }
}

void Xpmp2Replayer::note_update(const xpmp2::RemoteAircraft& aircraft) {
  if (!sampled_at_) sampled_at_ = aircraft.sampled_at;
  if (recorded_.header.type == xpmp2::MessageType::details && actors_.size() < max_replayed_aircraft) {
    actors_[{source_, aircraft.reported.id}].id = std::to_string(aircraft.local_id);
  }
}

Xpmp2Replayer::Actor* Xpmp2Replayer::actor(xpmp2::AircraftId id) {
  const auto found = actors_.find({source_, id});
  return found == actors_.end() ? nullptr : &found->second;
}

/// All senders now share our address, so equal plugin ids must be set apart.
std::uint16_t Xpmp2Replayer::plugin_id() {
  if (const auto known = plugin_ids_.find(source_); known != plugin_ids_.end()) return known->second;
  std::uint16_t id = source_.second;
  if (plugin_ids_.size() >= max_replayed_senders || recorded_.header.sender.is_extended()) return id;
  const auto is_taken = [&](const auto& entry) { return entry.second == id; };
  while (std::any_of(plugin_ids_.begin(), plugin_ids_.end(), is_taken)) id = static_cast<std::uint16_t>(id + 257);
  return plugin_ids_[source_] = id;
}

void Xpmp2Replayer::play_records(Stage& stage) {
  for (const xpmp2::Details& details : recorded_.details) {
    Actor* known = actor(details.id);
    if (known == nullptr || !xpmp2::is_on_globe(details.place())) continue;
    known->details = details;
    known->recorded = details.place();
    if (const Role* role = stage.role(known->id)) play_details(*known, *role, stage);
  }
  for (const xpmp2::PositionChange& change : recorded_.positions) play_position(change, stage);
  for (xpmp2::AnimationChange change : recorded_.animations) {
    Actor* known = actor(change.id);
    const Role* role = known != nullptr ? stage.role(known->id) : nullptr;
    if (role == nullptr) continue;
    for (std::size_t i = 0; i < xpmp2::part_count; ++i) {
      if (change.present[i]) known->details.animation[i] = change.codes[i];
    }
    change.id = played_id(change.id, *role);
    played_.animations.push_back(change);
  }
  for (const xpmp2::AircraftId id : recorded_.removals) {
    const Actor* known = actor(id);
    const Role* role = known != nullptr ? stage.role(known->id) : nullptr;
    if (role != nullptr) played_.removals.push_back(played_id(id, *role));
  }
}

void Xpmp2Replayer::play_details(Actor& actor, const Role& role, const Stage& stage) {
  actor.announced = stage.has_begun();
  xpmp2::Details details = actor.details;
  details.id = played_id(details.id, role);
  details.elapsed_steps = at_speed(details.elapsed_steps, stage.speed());
  if (role.renamed) details.description.label = std::string_view(role.name);
  xpmp2::set_place(details, offset_place(actor.recorded, details.attitude, role));
  actor.played = details.place();
  played_.details.push_back(details);
}

/// Differences are of no use before the aircraft's first full record, so those are left out.
void Xpmp2Replayer::play_position(xpmp2::PositionChange change, Stage& stage) {
  Actor* known = actor(change.id);
  const Role* role = known != nullptr ? stage.role(known->id) : nullptr;
  if (role == nullptr) return;
  known->recorded = change.applied_to(known->recorded);
  // On the outside of a turn, a wingman can outrun the differences.
  const bool fits = role->offset_m == Vec3{0} ||
                    xpmp2::set_steps(change, known->played, offset_place(known->recorded, change.attitude, *role));
  if (!fits || !known->announced) {
    known->details.attitude = change.attitude;
    known->details.elapsed_steps = change.elapsed_steps;
    play_details(*known, *role, stage);
    return;
  }
  known->played = change.applied_to(known->played);
  change.id = played_id(change.id, *role);
  change.elapsed_steps = at_speed(change.elapsed_steps, stage.speed());
  played_.positions.push_back(change);
}

}  // namespace flockwire::tools
