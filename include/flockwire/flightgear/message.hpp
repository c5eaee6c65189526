#pragma once

// FlightGear's multiplayer message in three forms: MessageView reads one in place, Packet writes one, and Message owns
// its content for editing.

#include <flockwire/flightgear/properties.hpp>
#include <flockwire/motion/sample.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace flockwire::flightgear {

inline constexpr std::uint16_t default_port = 5000;
inline constexpr std::size_t header_size = 32;
/// A position message without properties.
inline constexpr std::size_t position_size = 232;
inline constexpr std::size_t max_datagram_size = 1200;

/// The word between motion and properties. Any other value marks a client older than FlightGear 2.0.
inline constexpr std::uint32_t pad_v1 = 0;
inline constexpr std::uint32_t pad_v2 = 0x1face002;

/// Other values occur, and are carried unchanged.
enum class MessageId : std::uint32_t { old_chat = 1, position = 7, ping = 9, pong = 10 };

/// Why a datagram is not a valid message.
enum class Fault : std::uint8_t {
  too_short,
  too_long,
  bad_magic,
  bad_version,
  length_mismatch,
  not_finite,
  record_overrun,
};

/// The enumerator's name.
std::string_view to_string(Fault fault);

/// A zero-filled text field. It keeps whatever the sender left behind the terminator.
template <std::size_t Width>
struct TextField {
  TextField() = default;
  /// Longer text is cut, as FlightGear cuts it.
  TextField(std::string_view text) { text.copy(raw.data(), Width - 1); }  // NOLINT(google-explicit-constructor)
  TextField(const char* text) : TextField(std::string_view(text)) {}      // NOLINT(google-explicit-constructor)
  TextField(const std::string& text) : TextField(text.c_str()) {}         // NOLINT(google-explicit-constructor)

  /// Unlike the constructors, this may fill the last byte, as traffic feeders do with a callsign.
  static TextField full(std::string_view text) {
    TextField field;
    text.copy(field.raw.data(), Width);
    return field;
  }

  /// As FlightGear reads it, which never includes the last byte.
  std::string_view text() const { return {raw.begin(), std::find(raw.begin(), raw.end() - 1, '\0')}; }
  std::string_view full_text() const { return {raw.begin(), std::find(raw.begin(), raw.end(), '\0')}; }
  bool operator==(const TextField&) const = default;

  std::array<char, Width> raw{};
};

using Callsign = TextField<8>;
using ModelPath = TextField<96>;

struct Header {
  /// Whether it carries the magic that servers use among themselves, which FlightGear rejects.
  bool relayed = false;
  MessageId id = MessageId::position;
  /// As sent: see range_nm().
  std::uint32_t range_field = 100;
  std::uint32_t reply_port = 0;
  Callsign callsign;

  /// How far the sender wants to see. Understands the reversed bytes that fgms forwards.
  std::optional<unsigned> range_nm() const;
  bool operator==(const Header&) const = default;
};

/// All but the first three fields travel as 32-bit floats.
struct Motion {
  /// The sender's clock, whose origin is arbitrary.
  double time_s = 0;
  /// The sender's time between messages.
  double lag_s = 0.1;
  Vec3 ecef_m{0};
  /// Rotation vector, body to ECEF.
  Vec3 orientation_rad{0};
  Vec3 velocity_body_mps{0};
  Vec3 rate_body_radps{0};
  Vec3 acceleration_body_mps2{0};
  Vec3 angular_acceleration_radps2{0};

  bool operator==(const Motion&) const = default;
};

/// FlightGear itself always sends zero acceleration, so zero counts as not reported.
motion::Sample to_sample(const Motion& motion);
Motion to_motion(const motion::Sample& sample, Duration send_interval);

/// A checked datagram, borrowed. Nothing here allocates but values().
class MessageView {
 public:
  /// Accepts what FlightGear accepts and can read without leaving the datagram, under either magic.
  static Result<MessageView, Fault> parse(ByteView datagram);

  ByteView bytes() const { return bytes_; }
  Header header() const;
  MessageId id() const;
  bool is_position() const { return id() == MessageId::position; }
  /// Text from the network, at most 7 bytes.
  std::string_view callsign() const;
  /// With the eighth byte, which feeders use. This is what tells one aircraft from another.
  std::string_view full_callsign() const;
  /// All that follows the header.
  ByteView payload() const { return bytes_.subspan(header_size); }

  /// These three are empty or zero unless is_position().
  std::string_view model() const;
  Motion motion() const;
  std::uint32_t pad() const;

  /// The records, then trailing().
  ByteView property_bytes() const { return bytes_.subspan(records_begin_); }
  RecordRange records() const { return RecordRange(bytes_.subspan(records_begin_, records_end_ - records_begin_)); }
  PropertyValues values() const;
  /// From the first unknown id on: newer properties, or padding.
  ByteView trailing() const { return bytes_.subspan(records_end_); }
  /// A full message from FlightGear can end in text that lacks its last bytes. That record is then trailing(), and
  /// must not be passed on.
  bool ends_in_cut_text() const { return cut_text_; }

 private:
  explicit MessageView(ByteView bytes) : bytes_(bytes), records_begin_(bytes.size()), records_end_(bytes.size()) {}
  bool find_records();

  ByteView bytes_;
  std::size_t records_begin_;
  std::size_t records_end_;
  bool cut_text_ = false;
};

/// A datagram being written or changed, in a buffer of its own. It never allocates, and keeps the length field right.
class Packet {
 public:
  /// A copy, to change some fields and keep all other bytes.
  explicit Packet(const MessageView& message);
  /// A header alone.
  explicit Packet(const Header& header);
  /// A position message without properties.
  Packet(const Header& header, const ModelPath& model, const Motion& motion, std::uint32_t pad = pad_v2);

  void set_header(const Header& header);
  void set_callsign(const Callsign& callsign);
  /// These two do nothing to a packet shorter than a position message.
  void set_model(const ModelPath& model);
  void set_motion(const Motion& motion);

  /// These return false and change nothing if there is no room, or if the record's id, form and value do not agree.
  bool append(const Record& record);
  bool append(ByteView bytes);
  /// Cuts, or pads with zeros, to between header_size and max_datagram_size.
  void resize(std::size_t size);

  ByteView bytes() const { return {buffer_.data(), size_}; }

 private:
  void set_size(std::size_t size);

  std::array<std::uint8_t, max_datagram_size> buffer_;
  std::size_t size_ = 0;
};

/// A server sends it back with the id changed to pong. The payload is cut to fit.
Packet make_ping(const Callsign& callsign, ByteView payload);

/// A message that owns its content. encode(decode(datagram)) is that datagram, byte for byte.
struct Message {
  Header header;
  /// These four belong to position messages only.
  ModelPath model;
  Motion motion;
  /// Absent where an old client's records start in its place.
  std::optional<std::uint32_t> pad = pad_v2;
  std::vector<Record> records;
  /// What follows the records, or the payload of another kind of message.
  Bytes trailing;

  bool operator==(const Message&) const = default;
};

Message to_message(const MessageView& view);
Result<Message, Fault> decode(ByteView datagram);
/// Fails unless the result is a valid message of at most 1200 bytes.
Result<Bytes> encode(const Message& message);

}  // namespace flockwire::flightgear
