#include "protocols/xpmp2/mapping.hpp"

#include "base/core/random.hpp"
#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::xpmp2 {
namespace {

constexpr std::size_t callsign_length = 7;
constexpr AircraftId first_unassigned_address = 0xf10000;
constexpr double tire_radius_m = 0.4;
constexpr int engines = 4;

constexpr std::pair<float world::Controls::*, Part> mapped_ratios[] = {
    {&world::Controls::gear, Part::gear},
    {&world::Controls::flaps, Part::flaps},
    {&world::Controls::slats, Part::slats},
    {&world::Controls::spoilers, Part::spoilers},
    {&world::Controls::speed_brake, Part::speed_brake},
    {&world::Controls::thrust, Part::thrust},
};

constexpr std::pair<bool world::Controls::*, Part> mapped_lights[] = {
    {&world::Controls::nav_lights, Part::nav_lights},   {&world::Controls::beacon, Part::beacon_lights},
    {&world::Controls::strobes, Part::strobe_lights},   {&world::Controls::landing_lights, Part::landing_lights},
    {&world::Controls::taxi_lights, Part::taxi_lights},
};

bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::string callsign_characters(std::string_view text) {
  std::string kept;
  std::copy_if(text.begin(), text.end(), std::back_inserter(kept),
               [](char c) { return is_capital(c) || is_digit(c) || (c >= 'a' && c <= 'z') || c == '-' || c == '_'; });
  return kept;
}

/// Traffic plugins write labels such as `DLH4AB (A320) FL120` or `A320 DLH4AB`. Others are plain words.
std::string callsign_in_label(const Description& description) {
  std::string words;
  for (const std::string_view word : split(description.label.view(), ' ')) {
    std::string kept = callsign_characters(word);
    if (kept == description.type.view()) continue;
    const bool is_code = std::any_of(kept.begin(), kept.end(), is_digit) ||
                         std::all_of(kept.begin(), kept.end(), [](char c) { return is_capital(c) || c == '-'; });
    if (words.empty() && kept.size() >= 3 && is_code) return kept;
    words += kept;
  }
  return words;
}

Part engine_part(Part first, int engine) {
  return static_cast<Part>(static_cast<int>(first) + engine);
}

}  // namespace

AircraftId stable_id(std::string_view name, unsigned attempt) {
  std::uint64_t hash = attempt;
  for (const std::uint8_t byte : bytes_of(name)) hash = mix_bits(hash + byte + 1);
  return first_unassigned_address +
         static_cast<AircraftId>(mix_bits(hash) % (max_aircraft_id - first_unassigned_address));
}

std::string make_callsign(const Aircraft& aircraft, unsigned attempt) {
  const Description& description = aircraft.description;
  std::string name = callsign_in_label(description);
  if (name.empty()) name = callsign_characters(description.info.flight_number.view());
  if (name.empty()) name = callsign_characters(description.info.registration.view());
  if (name.size() > callsign_length) std::erase(name, '-');
  // FlightGear servers hide these as observers.
  if (name.empty() || name.starts_with("obs") || name.starts_with("mpdummy"))
    name = fmt::format("X{:06X}", aircraft.id);
  if (attempt == 0) return name.substr(0, callsign_length);

  constexpr std::string_view alphabet = "0123456789ABCDEFGHJKLMNPQRSTUVWXYZ";
  // Hundreds of aircraft with one label need more room than two characters give.
  const std::size_t replaced = attempt < 8 ? 2 : 5;
  name.resize(std::min(name.size(), callsign_length - replaced));
  std::uint64_t hash = mix_bits(std::uint64_t{attempt} << 32 | aircraft.id);
  for (std::size_t i = 0; i < replaced; ++i, hash /= alphabet.size()) name += alphabet[hash % alphabet.size()];
  return name;
}

Description describe_entity(const world::Identity& identity, const TypeTable& types, const Settings& settings) {
  const std::string_view name = identity.name;
  std::string_view type = identity.type.empty() ? types.type_for(identity.model) : identity.type;
  if (type.empty()) type = settings.fallback_type.view();
  if (type == "ZZZC") type = settings.ground_vehicle_type.view();
  const bool is_flight =
      name.size() > 3 && std::all_of(name.begin(), name.begin() + 3, is_capital) && is_digit(name[3]);

  Description description{.type = type, .label = name};
  description.airline = identity.airline.empty() && is_flight ? name.substr(0, 3) : identity.airline;
  (is_flight ? description.info.flight_number : description.info.registration) = name;
  std::string_view file = short_model_id(identity.model);
  if (file.ends_with(".xml")) file.remove_suffix(4);
  description.info.model_name = file;
  return description;
}

world::Controls to_controls(const Aircraft& aircraft) {
  const Animation& animation = aircraft.animation;
  world::Controls controls{.on_ground = aircraft.description.on_ground};
  for (const auto& [ratio, part] : mapped_ratios) controls.*ratio = animation[part];
  for (const auto& [light, part] : mapped_lights) controls.*light = animation[part] > 0.5F;
  // The propeller's value has five times the resolution.
  controls.engine_rpm = animation[Part::prop_rpm] > 0
                            ? animation[Part::prop_rpm]
                            : std::max(animation[Part::engine_rpm], animation[Part::engine_rpm_1]);
  return controls;
}

world::Update to_update(const RemoteAircraft& aircraft) {
  return {aircraft.sample,
          aircraft.sampled_at,
          to_controls(aircraft.reported),
          {.jitter = aircraft.jitter, .loss = aircraft.loss}};
}

void apply_controls(const world::Controls& controls, double speed_mps, Aircraft& aircraft) {
  constexpr auto radps_per_rpm = static_cast<float>(std::numbers::pi / 30);
  Animation& animation = aircraft.animation;
  for (const auto& [ratio, part] : mapped_ratios) animation[part] = controls.*ratio;
  for (const auto& [light, part] : mapped_lights) animation[part] = controls.*light ? 1 : 0;
  animation[Part::engine_rpm] = animation[Part::prop_rpm] = controls.engine_rpm;
  animation[Part::engine_radps] = animation[Part::prop_radps] = controls.engine_rpm * radps_per_rpm;
  for (int engine = 0; engine < engines; ++engine) {
    animation[engine_part(Part::engine_rpm_1, engine)] = animation[Part::engine_rpm];
    animation[engine_part(Part::engine_radps_1, engine)] = animation[Part::engine_radps];
  }
  animation[Part::tire_radps] = controls.on_ground ? static_cast<float>(speed_mps / tire_radius_m) : 0;
  animation[Part::tire_rpm] = animation[Part::tire_radps] / radps_per_rpm;
  aircraft.description.on_ground = controls.on_ground;
}

}  // namespace flockwire::xpmp2
