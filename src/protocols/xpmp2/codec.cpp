// The XPMP2 Remote datagram: a header, and then records of one type. Numbers are little-endian, and packed fields fill
// a byte from its lowest bit.
//
//   header       | type:4 version:4 | unused u8 | plugin id u16 | session u16 | stamp u16 |
//   0 beacon     nothing follows the header
//   2 settings   | name 16 | label range f32 | fallback type 4 | ground vehicle type 4 | flags 2 | unused 2 |
//   3 details    | id u32 | type 4 | operator 4 | model 20 | package hash u16 | label 23 | colour 3 | altitude f32 |
//                | latitude f64 | longitude f64 | attitude | TCAS priority i16 | elapsed u16 | flags u8 |
//                | flight information 150 | contrails 2 | unused 3 | animation values 42 |
//   4 position   | id u32 | change of latitude, longitude, altitude 3 x i16 | elapsed u16 | attitude | unused 2 |
//   5 animation  | id u32 | count u8 | unused u8 | count x (index u8, value u8) |
//   6 removal    | id u32 |
//
// An attitude is pitch i16, heading u16 and roll i16. Stock senders leave the session and the stamp zero. The details
// drawn are version 3; details_layout() has the older versions.

#include <flockwire/xpmp2/codec.hpp>

#include "protocols/xpmp2/records.hpp"

#include <flockwire/wire/bytes.hpp>

namespace flockwire::xpmp2 {
namespace {

// Each layout is written once, as a function of one of these two, and serves both directions.

struct FieldReader {
  template <wire::Scalar T>
  void operator()(T& value) {
    value = in.le<T>();
  }
  template <class Byte, std::size_t Size>
  void operator()(std::array<Byte, Size>& field) {
    if (const ByteView bytes = in.bytes(Size); !bytes.empty()) std::memcpy(field.data(), bytes.data(), Size);
  }
  void unused(std::size_t size) { in.skip(size); }

  /// Packed fields fill a byte from its lowest bit.
  template <class T>
  void bits(T& value, unsigned width = 1) {
    if (used_bits == 0) packed = in.u8();
    value = static_cast<T>(packed >> used_bits & ((1U << width) - 1));
    used_bits = (used_bits + width) % 8;
  }
  void unused_bits(unsigned width) {
    unsigned ignored = 0;
    bits(ignored, width);
  }

  wire::ByteReader in;
  unsigned packed = 0;
  unsigned used_bits = 0;
};

struct FieldWriter {
  template <wire::Scalar T>
  void operator()(T value) {
    out.le(value);
  }
  template <class Byte, std::size_t Size>
  void operator()(const std::array<Byte, Size>& field) {
    if (const ByteSpan room = out.reserve(Size); !room.empty()) std::memcpy(room.data(), field.data(), Size);
  }
  void unused(std::size_t size) { out.zeros(size); }

  template <class T>
  void bits(T value, unsigned width = 1) {
    packed |= std::min(static_cast<unsigned>(value), (1U << width) - 1) << used_bits;
    used_bits = (used_bits + width) % 8;
    if (used_bits == 0) out.u8(static_cast<std::uint8_t>(std::exchange(packed, 0U)));
  }
  void unused_bits(unsigned width) { bits(0U, width); }

  wire::ByteWriter out;
  unsigned packed = 0;
  unsigned used_bits = 0;
};

void header_layout(auto& field, auto& header) {
  field.bits(header.type, 4);
  field.bits(header.version, 4);
  field.unused(1);
  field(header.sender.plugin_id);
  field(header.sender.session);
  field(header.stamp);
}

void settings_layout(auto& field, auto& settings) {
  field(settings.name.bytes);
  field(settings.label_range_m);
  field(settings.fallback_type.bytes);
  field(settings.ground_vehicle_type.bytes);
  field.bits(settings.log_level, 3);
  field.bits(settings.log_model_matching);
  field.bits(settings.replace_datarefs);
  field.bits(settings.replace_textures);
  field.bits(settings.cut_labels_at_visibility);
  field.bits(settings.map_layer);
  field.bits(settings.map_labels);
  field.bits(settings.holds_tcas);
  field.unused_bits(6);
  field.unused(2);
}

void attitude_layout(auto& field, auto& attitude) {
  field(attitude.pitch);
  field(attitude.heading);
  field(attitude.roll);
}

void info_layout(auto& field, auto& info) {
  for_each_text(info, [&](auto& text) { field(text.bytes); });
}

void details_layout(auto& field, auto& details, std::uint8_t version) {
  auto& description = details.description;
  field(details.id);
  field(description.type.bytes);
  field(description.airline.bytes);
  field(description.model.short_id.bytes);
  field(description.model.package_hash);
  field(description.label.bytes);
  field(description.label_rgb);
  field(details.alt_ft);
  field(details.lat_deg);
  field(details.lon_deg);
  attitude_layout(field, details.attitude);
  field(description.tcas_priority);
  field(details.elapsed_steps);
  field.bits(details.valid);
  field.bits(description.visible);
  field.bits(description.render);
  if (version >= 2) {
    field.bits(description.draw_label);
    field.bits(description.on_ground);
  } else {
    field.unused_bits(2);
  }
  if (version >= 3) {
    field.bits(description.contrails.count, 3);
    info_layout(field, description.info);
    field(description.contrails.spacing_m);
    field(description.contrails.lifetime_s);
  } else {
    field.unused_bits(3);
    if (version >= 1) {
      info_layout(field, description.info);
      field.unused(2);
    }
  }
  field.unused(3);
  field(details.animation);
}

void position_layout(auto& field, auto& change) {
  field(change.id);
  field(change.lat_steps);
  field(change.lon_steps);
  field(change.alt_steps);
  field(change.elapsed_steps);
  attitude_layout(field, change.attitude);
  field.unused(2);
}

template <class Record, class Layout>
Result<void, DecodeError> read_records(FieldReader& field, std::size_t size, std::vector<Record>& records,
                                       Layout layout) {
  records.resize(field.in.remaining() / size);
  if (records.empty()) return DecodeError::too_short;
  for (Record& record : records) layout(record);
  return {};
}

Result<void, DecodeError> read_animations(wire::ByteReader& in, std::vector<AnimationChange>& changes) {
  while (in.remaining() >= animation_size(1)) {
    AnimationChange change{.id = in.le<AircraftId>()};
    const std::size_t count = in.u8();
    in.skip(1);
    if (count == 0 || count > part_count) return DecodeError::bad_animation;
    if (in.remaining() < 2 * count) break;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t index = in.u8();
      if (index >= part_count) return DecodeError::bad_animation;
      change.present.set(index);
      change.codes[index] = in.u8();
    }
    changes.push_back(change);
  }
  if (changes.empty()) return DecodeError::too_short;
  return {};
}

void write_animation(wire::ByteWriter& out, const AnimationChange& change) {
  out.le(change.id);
  out.u8(static_cast<std::uint8_t>(change.present.count()));
  out.zeros(1);
  for (std::uint8_t index = 0; index < part_count; ++index) {
    if (!change.present[index]) continue;
    out.u8(index);
    out.u8(change.codes[index]);
  }
}

/// Enough for the message, whichever its type.
std::size_t room_for(const Message& message) {
  return header_size + settings_size + message.details.size() * details_size(newest_details_version) +
         message.positions.size() * position_size + message.animations.size() * animation_size(part_count) +
         message.removals.size() * removal_size;
}

}  // namespace

std::string_view to_string(MessageType type) {
  constexpr std::array<std::string_view, 7> names{"beacon",   "unknown",   "settings", "details",
                                                  "position", "animation", "removal"};
  const auto index = static_cast<std::size_t>(type);
  return index < names.size() ? names[index] : "unknown";
}

std::string_view to_string(DecodeError error) {
  constexpr std::array<std::string_view, decode_error_count> reasons{
      "too short for a header and one record", "unknown message type", "unknown message version",
      "settings are not 40 bytes long", "animation count or index out of range"};
  return reasons.at(static_cast<std::size_t>(error));
}

Result<Header, DecodeError> decode_header(ByteView datagram) {
  if (datagram.size() < header_size) return DecodeError::too_short;
  FieldReader field{wire::ByteReader(datagram)};
  Header header;
  header_layout(field, header);
  const bool known = header.type == MessageType::beacon ||
                     (header.type >= MessageType::settings && header.type <= MessageType::removal);
  if (!known) return DecodeError::unknown_type;
  const std::uint8_t newest = header.type == MessageType::details ? newest_details_version : 0;
  if (header.type != MessageType::beacon && header.version > newest) return DecodeError::unknown_version;
  return header;
}

Result<void, DecodeError> decode(ByteView datagram, Message& message) {
  message.details.clear();
  message.positions.clear();
  message.animations.clear();
  message.removals.clear();
  const auto header = decode_header(datagram);
  if (!header) return header.error();
  message.header = *header;
  FieldReader field{wire::ByteReader(datagram.subspan(header_size))};
  switch (header->type) {
    case MessageType::beacon:
      break;
    case MessageType::settings:
      if (field.in.remaining() != settings_size) return DecodeError::bad_settings_length;
      settings_layout(field, message.settings);
      break;
    case MessageType::details:
      return read_records(field, details_size(header->version), message.details, [&](Details& details) {
        details.description.contrails = {0, 0, 0};
        details_layout(field, details, header->version);
      });
    case MessageType::position:
      return read_records(field, position_size, message.positions,
                          [&](PositionChange& change) { position_layout(field, change); });
    case MessageType::animation:
      return read_animations(field.in, message.animations);
    case MessageType::removal:
      return read_records(field, removal_size, message.removals, [&](AircraftId& id) { field(id); });
  }
  return {};
}

void encode(const Message& message, Bytes& datagram) {
  datagram.resize(room_for(message));
  FieldWriter field{wire::ByteWriter(datagram)};
  header_layout(field, message.header);
  switch (message.header.type) {
    case MessageType::beacon:
      break;
    case MessageType::settings:
      settings_layout(field, message.settings);
      break;
    case MessageType::details:
      for (const Details& details : message.details) details_layout(field, details, message.header.version);
      break;
    case MessageType::position:
      for (const PositionChange& change : message.positions) position_layout(field, change);
      break;
    case MessageType::animation:
      for (const AnimationChange& change : message.animations) write_animation(field.out, change);
      break;
    case MessageType::removal:
      for (const AircraftId id : message.removals) field(id);
      break;
  }
  datagram.resize(field.out.size());
}

}  // namespace flockwire::xpmp2
