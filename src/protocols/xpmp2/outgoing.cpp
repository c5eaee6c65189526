#include "protocols/xpmp2/outgoing.hpp"

#include "protocols/xpmp2/records.hpp"

#include <cmath>

namespace flockwire::xpmp2 {
namespace {

/// Stock receivers read these as C strings.
void terminate_texts(FlightInfo& info) {
  for_each_text(info, []<std::size_t Width>(Text<Width>& text) { text = Text<Width - 1>(text.view()).view(); });
}

/// Labels may show height or speed and change in every frame, so they and the other texts wait for the next refresh.
bool differs_urgently(const Description& a, const Description& b) {
  return a.visible != b.visible || a.render != b.render || a.model != b.model || a.type != b.type ||
         a.airline != b.airline || a.on_ground != b.on_ground || a.draw_label != b.draw_label;
}

}  // namespace

void OutgoingAircraft::write(Time now, bool full, Packer& packer) {
  const std::int64_t elapsed = announced_ ? clock_steps(now) - written_at_ : 0;
  written_at_ = clock_steps(now);
  note_speed(elapsed);
  note_animation();

  PositionChange change{.id = aircraft.id,
                        .elapsed_steps = static_cast<std::uint16_t>(elapsed),
                        .attitude = Attitude::from(aircraft.pose.angles)};
  if (full || !announced_ || elapsed > 0xffff || differs_urgently(aircraft.description, held_description_) ||
      !set_steps(change, held_place_, aircraft.pose.place)) {
    write_details(change.elapsed_steps, packer);
    return;
  }
  held_place_ = change.applied_to(held_place_);
  packer.add(change);
  if (const auto recent = changed_[0] | changed_[1] | changed_[2]; recent.any()) {
    packer.add(AnimationChange{aircraft.id, recent, codes_});
  }
}

void OutgoingAircraft::note_speed(std::int64_t elapsed_steps) {
  if (elapsed_steps <= 0) return;
  const geo::Geodetic& place = aircraft.pose.place;
  const double steps = std::max({std::abs(place.lat_deg - held_place_.lat_deg) / degrees_per_step,
                                 std::abs(place.lon_deg - held_place_.lon_deg) / degrees_per_step,
                                 std::abs(place.alt_m - held_place_.alt_m) / geo::metres_per_foot / feet_per_step});
  range_per_s_ = steps / 32767 / (static_cast<double>(elapsed_steps) * seconds_per_step);
}

void OutgoingAircraft::note_animation() {
  changed_ = {{{}, changed_[0], changed_[1]}};
  for (std::size_t index = 0; index < part_count; ++index) {
    const float value = aircraft.animation.values[index];
    if (announced_ && value == noted_animation_.values[index]) continue;
    const PartInfo& part = parts()[index];
    const std::uint8_t code = part.encode(value);
    changed_[0][index] = announced_ && code != codes_[index] && part.turned_by == 0;
    codes_[index] = code;
  }
  noted_animation_ = aircraft.animation;
}

void OutgoingAircraft::write_details(std::uint16_t elapsed_steps, Packer& packer) {
  Details details{.id = aircraft.id,
                  .description = aircraft.description,
                  .attitude = Attitude::from(aircraft.pose.angles),
                  .elapsed_steps = elapsed_steps,
                  .animation = codes_};
  set_place(details, aircraft.pose.place);
  details.description.render = details.description.render && details.description.visible;
  terminate_texts(details.description.info);
  packer.add(details);
  held_place_ = details.place();
  held_description_ = aircraft.description;
  announced_ = true;
}

}  // namespace flockwire::xpmp2
