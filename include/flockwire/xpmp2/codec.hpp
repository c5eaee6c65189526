#pragma once

// The six messages of XPMP2 Remote, and their conversion to and from datagrams.

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/xpmp2/aircraft.hpp>

#include <bitset>

namespace flockwire::xpmp2 {

inline constexpr Endpoint default_group{Address::v4({239, 255, 1, 1}), 49788};
inline constexpr std::size_t header_size = 8;
inline constexpr std::uint8_t newest_details_version = 3;

/// The units of differences and of times on the wire.
inline constexpr double degrees_per_step = 1e-8;
inline constexpr double feet_per_step = 0.01;
inline constexpr double seconds_per_step = 1e-4;

enum class MessageType : std::uint8_t { beacon = 0, settings = 2, details, position, animation, removal };
std::string_view to_string(MessageType type);

/// Who sent a message. Stock senders have a plugin id under 256 and leave the four bytes after it zero. Ours have
/// one from 0xF000 up, and put a session and a time stamp there, which stock receivers ignore.
struct SenderId {
  /// A new extended id. A bridge says that it is one, so that other bridges do not pass its aircraft on.
  static SenderId from_random(std::uint32_t random, bool bridge = false);

  bool is_extended() const { return plugin_id >= 0xf000 && session != 0; }
  bool is_bridge() const { return is_extended() && (session & 0x8000) != 0; }
  auto operator<=>(const SenderId&) const = default;  // NOLINT(modernize-use-nullptr): it mistakes the implied `< 0`.

  std::uint16_t plugin_id = 0;
  std::uint16_t session = 0;
};

struct Header {
  MessageType type = MessageType::beacon;
  std::uint8_t version = 0;
  SenderId sender;
  /// From an extended sender: when the records held, in steps of its clock, which wraps every 6.55 s.
  std::uint16_t stamp = 0;
};

struct Settings {
  Text<16> name;
  float label_range_m = 5556;
  Text<4> fallback_type = "A320";
  Text<4> ground_vehicle_type = "ZZZC";
  /// From 0 (debug) to 4 (fatal); 5 is plain messages only.
  std::uint8_t log_level = 1;
  bool log_model_matching = false;
  bool replace_datarefs = false;
  bool replace_textures = true;
  bool cut_labels_at_visibility = true;
  bool map_layer = true;
  bool map_labels = true;
  bool holds_tcas = false;

  bool operator==(const Settings&) const = default;
};

/// In hundredths of a degree.
struct Attitude {
  static Attitude from(const geo::Euler& angles);
  geo::Euler angles() const;
  bool operator==(const Attitude&) const = default;

  std::int16_t pitch = 0;
  std::uint16_t heading = 0;
  std::int16_t roll = 0;
};

using AnimationCodes = std::array<std::uint8_t, part_count>;

/// A full record. Versions 0 and 1 read as "draw the label", and versions before 3 as "no contrails".
struct Details {
  AircraftId id = 0;
  Description description;
  double lat_deg = 0;
  double lon_deg = 0;
  float alt_ft = 0;
  Attitude attitude;
  /// Since this aircraft's previous full or position record, wrapping; 0 in its first.
  std::uint16_t elapsed_steps = 0;
  bool valid = true;
  AnimationCodes animation{};

  geo::Geodetic place() const { return {lat_deg, lon_deg, alt_ft * geo::metres_per_foot}; }
  bool operator==(const Details&) const = default;
};

struct PositionChange {
  AircraftId id = 0;
  std::int16_t lat_steps = 0;
  std::int16_t lon_steps = 0;
  std::int16_t alt_steps = 0;
  std::uint16_t elapsed_steps = 0;
  Attitude attitude;

  geo::Geodetic applied_to(const geo::Geodetic& place) const;
  bool operator==(const PositionChange&) const = default;
};

struct AnimationChange {
  AircraftId id = 0;
  /// Which of `codes` are sent; at least one.
  std::bitset<part_count> present;
  AnimationCodes codes{};

  bool operator==(const AnimationChange&) const = default;
};

/// One datagram. Only the member that the header's type names has meaning.
struct Message {
  Header header;
  Settings settings;
  std::vector<Details> details;
  std::vector<PositionChange> positions;
  std::vector<AnimationChange> animations;
  std::vector<AircraftId> removals;
};

enum class DecodeError : std::uint8_t { too_short, unknown_type, unknown_version, bad_settings_length, bad_animation };
inline constexpr std::size_t decode_error_count = 5;
std::string_view to_string(DecodeError error);

Result<Header, DecodeError> decode_header(ByteView datagram);
/// A partial record at the end is ignored, as stock receivers do. Reusing `message` avoids allocation.
Result<void, DecodeError> decode(ByteView datagram, Message& message);
/// Replaces the content of `datagram`. Keeping it small enough is up to the caller.
void encode(const Message& message, Bytes& datagram);

}  // namespace flockwire::xpmp2
