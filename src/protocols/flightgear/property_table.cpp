// The properties that FlightGear sends: the id, path and encoding of each.

#include "protocols/flightgear/layout.hpp"

#include <algorithm>
#include <unordered_map>

namespace flockwire::flightgear {
namespace {

struct Encoding {
  PropertyType type;
  Transport transport;
  int scale = 1;
  PropertyVersion since = PropertyVersion::v1;
};

constexpr Encoding since_v2(Encoding encoding) {
  encoding.since = PropertyVersion::v2;
  return encoding;
}

constexpr Encoding scaled_by(int scale) {
  return {PropertyType::real, Transport::short_form, scale};
}

constexpr Encoding as_ratio = scaled_by(32767);
constexpr Encoding as_f32{PropertyType::real, Transport::long_form};
constexpr Encoding as_i32{PropertyType::integer, Transport::long_form};
constexpr Encoding as_i16{PropertyType::integer, Transport::short_form};
constexpr Encoding as_long_bool{PropertyType::boolean, Transport::long_form};
constexpr Encoding as_short_bool{PropertyType::boolean, Transport::short_form};
constexpr Encoding as_flag = since_v2({PropertyType::boolean, Transport::flag});
constexpr Encoding as_text = since_v2({PropertyType::text, Transport::short_form});

/// `count` properties whose ids are `step` apart. `#` in the path counts up from `first_index`.
struct PropertyRun {
  PropertyId first_id;
  std::string_view path;
  Encoding encoding;
  int count = 1;
  int step = 1;
  int first_index = 0;
};

constexpr auto property_runs = std::to_array<PropertyRun>({
    {10, "sim/multiplay/protocol-version", as_i16},
    {100, "surface-positions/left-aileron-pos-norm", as_ratio},
    {101, "surface-positions/right-aileron-pos-norm", as_ratio},
    {102, "surface-positions/elevator-pos-norm", as_ratio},
    {103, "surface-positions/rudder-pos-norm", as_ratio},
    {104, "surface-positions/flap-pos-norm", as_ratio},
    {105, "surface-positions/speedbrake-pos-norm", as_ratio},
    {106, "gear/tailhook/position-norm", as_ratio},
    {107, "gear/launchbar/position-norm", as_ratio},
    {108, "gear/launchbar/state", as_text},
    {109, "gear/launchbar/holdback-position-norm", as_ratio},
    {110, "canopy/position-norm", as_ratio},
    {111, "surface-positions/wing-pos-norm", as_ratio},
    {112, "surface-positions/wing-fold-pos-norm", as_ratio},
    {120, "gear/launchbar/state-value", since_v2({PropertyType::integer, Transport::unsent})},
    {200, "gear/gear[#]/compression-norm", as_ratio, 5, 10},
    {201, "gear/gear[#]/position-norm", as_ratio, 5, 10},
    {300, "engines/engine[#]/n1", scaled_by(10), 10, 10},
    {301, "engines/engine[#]/n2", scaled_by(10), 10, 10},
    {302, "engines/engine[#]/rpm", scaled_by(10), 10, 10},
    {800, "rotors/main/rpm", scaled_by(10)},
    {801, "rotors/tail/rpm", scaled_by(10)},
    {810, "rotors/main/blade[#]/position-deg", scaled_by(1000), 4},
    {820, "rotors/main/blade[#]/flap-deg", scaled_by(1000), 4},
    {830, "rotors/tail/blade[#]/position-deg", scaled_by(1000), 2},
    {900, "sim/hitches/aerotow/tow/length", as_f32},
    {901, "sim/hitches/aerotow/tow/elastic-constant", as_f32},
    {902, "sim/hitches/aerotow/tow/weight-per-m-kg-m", as_f32},
    {903, "sim/hitches/aerotow/tow/dist", as_f32},
    {904, "sim/hitches/aerotow/tow/connected-to-property-node", as_long_bool},
    {905, "sim/hitches/aerotow/tow/connected-to-ai-or-mp-callsign", as_text},
    {906, "sim/hitches/aerotow/tow/brake-force", as_f32},
    {907, "sim/hitches/aerotow/tow/end-force-x", as_f32},
    {908, "sim/hitches/aerotow/tow/end-force-y", as_f32},
    {909, "sim/hitches/aerotow/tow/end-force-z", as_f32},
    {930, "sim/hitches/aerotow/is-slave", as_long_bool},
    {931, "sim/hitches/aerotow/speed-in-tow-direction", as_f32},
    {932, "sim/hitches/aerotow/open", as_long_bool},
    {933, "sim/hitches/aerotow/local-pos-x", as_f32},
    {934, "sim/hitches/aerotow/local-pos-y", as_f32},
    {935, "sim/hitches/aerotow/local-pos-z", as_f32},
    {1001, "controls/flight/slats", scaled_by(10000)},
    {1002, "controls/flight/speedbrake", scaled_by(10000)},
    {1003, "controls/flight/spoilers", scaled_by(10000)},
    {1004, "controls/gear/gear-down", scaled_by(10000)},
    {1005, "controls/lighting/nav-lights", scaled_by(1000)},
    {1006, "controls/armament/station[0]/jettison-all", as_short_bool},
    {1100, "sim/model/variant", as_i32},
    {1101, "sim/model/livery/file", as_text},
    {1200, "environment/wildfire/data", as_text},
    {1201, "environment/contrail", as_i16},
    {1300, "tanker", as_i16},
    {1400, "scenery/events", as_text},
    {1500, "instrumentation/transponder/transmitted-id", as_i16},
    {1501, "instrumentation/transponder/altitude", as_i32},
    {1502, "instrumentation/transponder/ident", as_short_bool},
    {1503, "instrumentation/transponder/inputs/mode", as_i16},
    {1504, "instrumentation/transponder/ground-bit", since_v2(as_short_bool)},
    {1505, "instrumentation/transponder/airspeed-kt", since_v2(as_i16)},
    {10001, "sim/multiplay/transmission-freq-hz", since_v2({PropertyType::text, Transport::unsent})},
    {10002, "sim/multiplay/chat", as_text},
    {10100, "sim/multiplay/generic/string[#]", as_text, 20},
    {10200, "sim/multiplay/generic/float[#]", as_f32, 40},
    {10300, "sim/multiplay/generic/int[#]", as_i32, 20},
    {10500, "sim/multiplay/generic/short[#]", since_v2(as_i16), 80},
    // FlightGear's own table once skipped two ids, and filled them later with the next free indices.
    {11000, "sim/multiplay/generic/bool[#]", as_flag, 31},
    {11040, "sim/multiplay/generic/bool[#]", as_flag, 11, 1, 31},
    {11051, "sim/multiplay/generic/bool[91]", as_flag},
    {11052, "sim/multiplay/generic/bool[#]", as_flag, 19, 1, 42},
    {11080, "sim/multiplay/generic/bool[#]", as_flag, 11, 1, 61},
    {11091, "sim/multiplay/generic/bool[92]", as_flag},
    {11092, "sim/multiplay/generic/bool[#]", as_flag, 19, 1, 72},
    {11990, "sim/multiplay/mp-clock-mode", since_v2(as_i16)},
    {12000, "sim/multiplay/emesary/bridge[#]", as_text, 30},
    {12200, "sim/multiplay/emesary/bridge-type[#]", since_v2(as_i16), 30},
    {13000, "sim/model/fallback-model-index", since_v2(as_i16)},
    {13001, "sim/multiplay/comm-transmit-frequency-hz", since_v2(as_i32)},
    {13002, "sim/multiplay/comm-transmit-power-norm", since_v2(as_i16)},
    {13003, "instrumentation/transponder/mach-number", since_v2(scaled_by(10000))},
});

constexpr std::size_t property_id_limit = property_runs.back().first_id + 1;

constexpr auto record_kinds = [] {
  std::array<RecordKind, property_id_limit> kinds{};
  for (const PropertyRun& run : property_runs) {
    const RecordKind kind = run.encoding.type == PropertyType::text ? RecordKind::text : RecordKind::number;
    for (int i = 0; i < run.count; ++i) kinds[static_cast<PropertyId>(run.first_id + i * run.step)] = kind;
  }
  return kinds;
}();

struct PropertyIndex {
  PropertyIndex() {
    for (const PropertyRun& run : property_runs) {
      for (int i = 0; i < run.count; ++i) {
        std::string path(run.path);
        if (const auto mark = path.find('#'); mark != std::string::npos) {
          path.replace(mark, 1, std::to_string(run.first_index + i));
        }
        const Encoding& how = run.encoding;
        const auto id = static_cast<PropertyId>(run.first_id + i * run.step);
        all.push_back({id, std::move(path), how.type, how.transport, how.scale, how.since});
      }
    }
    std::sort(all.begin(), all.end(), [](const PropertyInfo& a, const PropertyInfo& b) { return a.id < b.id; });
    for (const PropertyInfo& info : all) by_id[info.id] = by_path[info.path] = &info;
  }

  std::vector<PropertyInfo> all;
  std::array<const PropertyInfo*, property_id_limit> by_id{};
  std::unordered_map<std::string_view, const PropertyInfo*> by_path;
};

const PropertyIndex& property_index() {
  static const PropertyIndex index;
  return index;
}

}  // namespace

RecordKind record_kind(PropertyId id) {
  return id < property_id_limit ? record_kinds[id] : RecordKind::unknown;
}

std::span<const PropertyInfo> property_table() {
  return property_index().all;
}

const PropertyInfo* find_property(PropertyId id) {
  return id < property_id_limit ? property_index().by_id[id] : nullptr;
}

const PropertyInfo* find_property(std::string_view path) {
  if (path.starts_with('/')) path.remove_prefix(1);
  const auto& by_path = property_index().by_path;
  const auto found = by_path.find(path);
  return found == by_path.end() ? nullptr : found->second;
}

}  // namespace flockwire::flightgear
