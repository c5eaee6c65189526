// Model references, and the range of each animation value, as XPMP2 defines them.

#include <flockwire/xpmp2/aircraft.hpp>

#include "base/core/text.hpp"

#include <flockwire/wire/quantiser.hpp>

namespace flockwire::xpmp2 {

std::uint16_t package_hash(std::string_view export_name) {
  unsigned hash = 0;
  for (const std::uint8_t byte : bytes_of(export_name)) {
    hash = (hash * 4 + byte) & 0xffffU;
    hash = (hash & 0x3fffU) ^ (hash >> 14);
  }
  return static_cast<std::uint16_t>(hash);
}

std::string_view short_model_id(std::string_view model_id) {
  model_id = trim(model_id);
  const std::size_t separator = model_id.find_last_of(":/\\");
  return separator == std::string_view::npos ? model_id : model_id.substr(separator + 1);
}

std::uint8_t PartInfo::encode(float value) const {
  return static_cast<std::uint8_t>(wire::Quantiser{min, max, 255}.encode(value));
}

const std::array<PartInfo, part_count>& parts() {
  static constexpr std::array<PartInfo, part_count> table{{
      {"controls/gear_ratio"},
      {"controls/nws_ratio", -127, 128},
      {"controls/flap_ratio"},
      {"controls/spoiler_ratio"},
      {"controls/speed_brake_ratio"},
      {"controls/slat_ratio"},
      {"controls/wing_sweep_ratio"},
      {"controls/thrust_ratio"},
      {"controls/yoke_pitch_ratio"},
      {"controls/yoke_heading_ratio"},
      {"controls/yoke_roll_ratio"},
      {"controls/thrust_revers"},
      {"controls/taxi_lites_on"},
      {"controls/landing_lites_on"},
      {"controls/beacon_lites_on"},
      {"controls/strobe_lites_on"},
      {"controls/nav_lites_on"},
      {"gear/nose_gear_deflection_mtr", 0, 10},
      {"gear/tire_vertical_deflection_mtr", 0, 10},
      {"gear/tire_rotation_angle_deg", 0, 360, 20},
      {"gear/tire_rotation_speed_rpm", 0, 1000},
      {"gear/tire_rotation_speed_rad_sec", 0, 100},
      {"engines/engine_rotation_angle_deg", 0, 360, 23},
      {"engines/engine_rotation_speed_rpm", 0, 15000},
      {"engines/engine_rotation_speed_rad_sec", 0, 1500},
      // 260 is what every stock peer uses.
      {"engines/prop_rotation_angle_deg", 0, 260, 26},
      {"engines/prop_rotation_speed_rpm", 0, 3000},
      {"engines/prop_rotation_speed_rad_sec", 0, 300},
      {"engines/thrust_reverser_deploy_ratio"},
      {"engines/engine_rotation_angle_deg1", 0, 360, 33},
      {"engines/engine_rotation_angle_deg2", 0, 360, 34},
      {"engines/engine_rotation_angle_deg3", 0, 360, 35},
      {"engines/engine_rotation_angle_deg4", 0, 360, 36},
      {"engines/engine_rotation_speed_rpm1", 0, 15000},
      {"engines/engine_rotation_speed_rpm2", 0, 15000},
      {"engines/engine_rotation_speed_rpm3", 0, 15000},
      {"engines/engine_rotation_speed_rpm4", 0, 15000},
      {"engines/engine_rotation_speed_rad_sec1", 0, 1500},
      {"engines/engine_rotation_speed_rad_sec2", 0, 1500},
      {"engines/engine_rotation_speed_rad_sec3", 0, 1500},
      {"engines/engine_rotation_speed_rad_sec4", 0, 1500},
      {"misc/touch_down"},
  }};
  return table;
}

}  // namespace flockwire::xpmp2
