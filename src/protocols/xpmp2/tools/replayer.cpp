#include "protocols/xpmp2/tools/replayer.hpp"

#include "protocols/xpmp2/mapping.hpp"
#include "protocols/xpmp2/records.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::tools {
namespace {

constexpr std::size_t max_replayed_aircraft = 65536;
constexpr std::size_t max_replayed_senders = 1024;

/// A renamed aircraft gets an id of its own, so that it can fly beside its original.
xpmp2::AircraftId played_id(xpmp2::AircraftId recorded, const Edits& edits) {
  return edits.renamed ? xpmp2::stable_id(edits.name) : recorded;
}

std::uint16_t at_speed(std::uint16_t elapsed_steps, double speed) {
  return static_cast<std::uint16_t>(std::min(std::round(elapsed_steps / speed), 65535.0));
}

geo::Geodetic offset_place(const geo::Geodetic& place, const xpmp2::Attitude& attitude, const Edits& edits) {
  if (edits.offset_m == Vec3{0}) return place;
  return geo::to_geodetic(geo::to_ecef(place) + geo::to_attitude(place, attitude.angles()) * edits.offset_m);
}

}  // namespace

Xpmp2Replayer::Xpmp2Replayer() : receiver_({.track_motion = false, .wait_for_velocity = false}) {
  receiver_.on_update([this](const xpmp2::RemoteAircraft& aircraft) { note_update(aircraft); });
}

void Xpmp2Replayer::replay(const capture::Datagram& datagram, Playback& playback) {
  if (!xpmp2::decode(datagram.bytes, recorded_)) return;
  source_ = {datagram.from.address, recorded_.header.sender.plugin_id};
  sampled_at_.reset();
  NoDatagrams nowhere;
  receiver_.advance(datagram.time, nowhere);
  receiver_.receive(datagram.from, datagram.bytes, datagram.time, nowhere);

  played_ = {.header = recorded_.header, .settings = recorded_.settings};
  xpmp2::Header& header = played_.header;
  if (header.type != xpmp2::MessageType::beacon) header.sender.plugin_id = plugin_id();
  if (playback.speed() != 1) header.sender.session = header.stamp = 0;
  play_records(playback);
  if (replayed_.size() >= max_replayed_aircraft ||
      std::max(plugin_ids_.size(), owed_settings_.size()) >= max_replayed_senders) {
    playback.warn(
        fmt::format("only the first {} XPMP2 aircraft are played, and only the first {} senders are kept apart",
                    max_replayed_aircraft, max_replayed_senders));
  }

  const Time time = playback.removes_jitter() ? sampled_at_.value_or(datagram.time) : datagram.time;
  const auto send = [&](xpmp2::MessageType type, std::uint8_t version) {
    header.type = type;
    header.version = version;
    xpmp2::encode(played_, bytes_);
    const bool has_body = bytes_.size() > xpmp2::header_size || type == xpmp2::MessageType::beacon;
    if (has_body) playback.send(fmt::format("{}/{}", to_string(source_.first), source_.second), time, bytes_);
  };
  if (recorded_.header.type == xpmp2::MessageType::settings) {
    owed_settings_.erase(source_);
    if (!playback.has_begun() && owed_settings_.size() < max_replayed_senders)
      owed_settings_[source_] = recorded_.settings;
  } else if (playback.has_begun() && owed_settings_.contains(source_)) {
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
  if (recorded_.header.type == xpmp2::MessageType::details && replayed_.size() < max_replayed_aircraft) {
    replayed_[{source_, aircraft.reported.id}].id = std::to_string(aircraft.local_id);
  }
}

Xpmp2Replayer::Replayed* Xpmp2Replayer::find(xpmp2::AircraftId id) {
  const auto found = replayed_.find({source_, id});
  return found == replayed_.end() ? nullptr : &found->second;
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

void Xpmp2Replayer::play_records(Playback& playback) {
  for (const xpmp2::Details& details : recorded_.details) {
    Replayed* known = find(details.id);
    if (known == nullptr || !xpmp2::is_on_globe(details.place())) continue;
    known->details = details;
    known->recorded = details.place();
    if (const Edits* edits = playback.edits(known->id)) play_details(*known, *edits, playback);
  }
  for (const xpmp2::PositionChange& change : recorded_.positions) play_position(change, playback);
  for (xpmp2::AnimationChange change : recorded_.animations) {
    Replayed* known = find(change.id);
    const Edits* edits = known != nullptr ? playback.edits(known->id) : nullptr;
    if (edits == nullptr) continue;
    for (std::size_t i = 0; i < xpmp2::part_count; ++i) {
      if (change.present[i]) known->details.animation[i] = change.codes[i];
    }
    change.id = played_id(change.id, *edits);
    played_.animations.push_back(change);
  }
  for (const xpmp2::AircraftId id : recorded_.removals) {
    const Replayed* known = find(id);
    const Edits* edits = known != nullptr ? playback.edits(known->id) : nullptr;
    if (edits != nullptr) played_.removals.push_back(played_id(id, *edits));
  }
}

void Xpmp2Replayer::play_details(Replayed& replayed, const Edits& edits, const Playback& playback) {
  replayed.announced = playback.has_begun();
  xpmp2::Details details = replayed.details;
  details.id = played_id(details.id, edits);
  details.elapsed_steps = at_speed(details.elapsed_steps, playback.speed());
  if (edits.renamed) details.description.label = std::string_view(edits.name);
  xpmp2::set_place(details, offset_place(replayed.recorded, details.attitude, edits));
  replayed.played = details.place();
  played_.details.push_back(details);
}

/// Differences are of no use before the aircraft's first full record, so those are left out.
void Xpmp2Replayer::play_position(xpmp2::PositionChange change, Playback& playback) {
  Replayed* known = find(change.id);
  const Edits* edits = known != nullptr ? playback.edits(known->id) : nullptr;
  if (edits == nullptr) return;
  known->recorded = change.applied_to(known->recorded);
  // On the outside of a turn, a wingman can outrun the differences.
  const bool fits = edits->offset_m == Vec3{0} ||
                    xpmp2::set_steps(change, known->played, offset_place(known->recorded, change.attitude, *edits));
  if (!fits || !known->announced) {
    known->details.attitude = change.attitude;
    known->details.elapsed_steps = change.elapsed_steps;
    play_details(*known, *edits, playback);
    return;
  }
  known->played = change.applied_to(known->played);
  change.id = played_id(change.id, *edits);
  change.elapsed_steps = at_speed(change.elapsed_steps, playback.speed());
  played_.positions.push_back(change);
}

}  // namespace flockwire::tools
