#pragma once

// The properties that follow the motion in a position message, such as gear, flaps and chat: FlightGear's table of
// them, the records in which they travel, and their values.

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/result.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace flockwire::flightgear {

using PropertyId = std::uint16_t;

inline constexpr PropertyId protocol_version_property = 10;
inline constexpr PropertyId chat_property = 10002;
inline constexpr PropertyId clock_mode_property = 11990;

inline constexpr std::size_t max_text_size = 767;

enum class PropertyVersion : std::uint8_t { v1 = 1, v2 = 2 };

enum class PropertyType : std::uint8_t { integer, boolean, real, text };

/// How version 2 sends a property. Version 1 sends all but flags in the long form.
enum class Transport : std::uint8_t { long_form, short_form, flag, unsent };

struct PropertyInfo {
  PropertyId id = 0;
  /// In FlightGear's property tree, without the leading slash.
  std::string path;
  PropertyType type = PropertyType::integer;
  Transport transport = Transport::long_form;
  /// A real in the short form travels as its value times this.
  int scale = 1;
  /// The version that introduced it, which decides its place in a version 2 message.
  PropertyVersion since = PropertyVersion::v1;
};

/// Every property that FlightGear sends, by ascending id.
std::span<const PropertyInfo> property_table();
/// Null if unknown.
const PropertyInfo* find_property(PropertyId id);
const PropertyInfo* find_property(std::string_view path);

/// Booleans are integers, as on the wire.
using Value = std::variant<std::int32_t, double, std::string>;
/// Properties as a simulator holds them: each flag under its own id, and the launch bar's state as text under 108.
using PropertyValues = std::map<PropertyId, Value>;

enum class Form : std::uint8_t {
  long_form,
  short_form,
  /// Long-form text from a machine whose `char` has no sign.
  long_form_unsigned,
};

/// One record as it travels. A block of flags is one record, whose value holds the bits.
struct Record {
  PropertyId id = 0;
  Form form = Form::long_form;
  Value value;

  bool operator==(const Record&) const = default;
};

/// One record of a datagram, borrowed from it.
class RecordView {
 public:
  /// `bytes` must be exactly one record, as RecordRange gives them.
  explicit RecordView(ByteView bytes) : bytes_(bytes) {}

  PropertyId id() const;
  const PropertyInfo& info() const { return *find_property(id()); }
  bool is_short() const { return bytes_[0] != 0 || bytes_[1] != 0; }
  ByteView bytes() const { return bytes_; }

  /// An integer, a real or a block of flags; zero for text.
  double number() const;
  /// Allocates only for long text.
  Record record() const;
  /// Stores the value, or each flag of a block.
  void add_to(PropertyValues& values) const;

 private:
  ByteView bytes_;
};

/// Iterates over records, and stops before an unknown id or a record that is cut short.
class RecordRange {
 public:
  class Iterator {
   public:
    explicit Iterator(ByteView rest);
    RecordView operator*() const { return RecordView(rest_.first(size_)); }
    Iterator& operator++() { return *this = Iterator(rest_.subspan(size_)); }
    bool operator==(std::default_sentinel_t /*end*/) const { return size_ == 0; }

   private:
    ByteView rest_;
    std::size_t size_;
  };

  explicit RecordRange(ByteView bytes) : bytes_(bytes) {}
  Iterator begin() const { return Iterator(bytes_); }
  static std::default_sentinel_t end() { return {}; }

 private:
  ByteView bytes_;
};

PropertyValues to_values(std::span<const Record> records);

/// The records for these values, in the order and forms that FlightGear uses. Numbers are converted to the property's
/// type and clamped to their form. Fails on an unknown id, text for a number or the reverse, and text that is too long.
Result<std::vector<Record>> to_records(const PropertyValues& values, PropertyVersion version);

}  // namespace flockwire::flightgear
