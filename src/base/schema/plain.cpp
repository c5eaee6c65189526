// The plain encoding, which is also the body of an LLUDP message. Values are little-endian and unpadded.
//
//   message         | block | block | ...                    in template order
//   block           | entry | entry | ...                    Single or Multiple
//                   | count u8 | entry | entry | ...         Variable
//   entry           | value | value | ...                    in template order
//   Variable value  | length of 1, 2 or 4 bytes | data |

#include <flockwire/schema/plain.hpp>

#include "base/schema/language.hpp"
#include "base/schema/plain_values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::schema {

std::string to_string(const Fault& fault) {
  std::string path(fault.message != nullptr ? fault.message->name : "message");
  if (fault.block != nullptr) path.append(".").append(fault.block->name);
  if (fault.variable != nullptr) path.append(".").append(fault.variable->name);
  const std::string type = fault.variable != nullptr ? spell_type(*fault.variable) : "its type";
  switch (fault.reason) {
    case Fault::Reason::truncated:
      return path + ": the message ends too early";
    case Fault::Reason::out_of_range:
      return fmt::format("{}: the value is outside {}", path, type);
    case Fault::Reason::too_long:
      return fmt::format("{}: the value is too long for {}", path, type);
    case Fault::Reason::too_many_entries:
      return fmt::format("{}: more than {} entries", path, max_entries);
    case Fault::Reason::no_room:
      break;
  }
  return path + ": the message is too large";
}

namespace detail {

PlainWriter::PlainWriter(const Message& message, ByteSpan buffer) : buffer_(buffer), fault_{.message = &message} {}

void PlainWriter::fail(Fault::Reason reason, const Variable* variable) {
  if (!failed_) fault_ = {reason, fault_.message, block_, variable};
  failed_ = true;
}

inline std::uint8_t* PlainWriter::take(std::size_t count) {
  if (count > buffer_.size() - size_) {
    fail(Fault::Reason::no_room, nullptr);
    return nullptr;
  }
  size_ += count;
  return buffer_.data() + size_ - count;
}

void PlainWriter::write_code(std::uint64_t code, std::size_t size) {
  if (std::uint8_t* to = take(size)) store_code(to, size, code);
}

void PlainWriter::begin(const Block& block, std::size_t entries) {
  block_ = &block;
  if (entries > max_entries) fail(Fault::Reason::too_many_entries, nullptr);
  if (block.kind == BlockKind::variable) write_code(entries, 1);
}

template <Type Kind, class T>
void PlainWriter::write(Field<Kind> field, const T& value) {
  const Variable& variable = field.variable;
  if constexpr (Kind == Type::variable) {
    write_bytes(variable, bytes_of(value));
  } else {
    if constexpr (Kind == Type::ranged) {
      if (value < variable.min || value > variable.max) fail(Fault::Reason::out_of_range, &variable);
    }
    if (std::uint8_t* to = take(variable.size)) store_value<Kind>(variable, to, value);
  }
}

void PlainWriter::write_bytes(const Variable& variable, ByteView bytes) {
  if (variable.type == Type::variable) {
    if (bytes.size() > variable.max_length()) fail(Fault::Reason::too_long, &variable);
    write_code(bytes.size(), variable.size);
  }
  if (std::uint8_t* to = take(bytes.size())) std::copy(bytes.begin(), bytes.end(), to);
}

Result<std::size_t, Fault> PlainWriter::finish() const {
  if (failed_) return fault_;
  return size_;
}

PlainReader::PlainReader(const Message& message, ByteView body) : rest_(body), fault_{.message = &message} {}

void PlainReader::fail(Fault::Reason reason, const Variable& variable) {
  if (!stopped_) fault_ = {reason, fault_.message, block_, &variable};
  stopped_ = true;
  rest_ = {};
}

inline const std::uint8_t* PlainReader::take(const Variable& variable, std::size_t count) {
  if (count > rest_.size()) {
    fail(Fault::Reason::truncated, variable);
    return nullptr;
  }
  const std::uint8_t* from = rest_.data();
  rest_ = rest_.subspan(count);
  return from;
}

std::size_t PlainReader::begin(const Block& block) {
  block_ = &block;
  const bool takes_bytes = block.kind == BlockKind::variable || !block.variables.empty();
  if (rest_.empty() && (takes_bytes || stopped_)) {
    stopped_ = true;
    ++missing_blocks_;
    return 0;
  }
  if (block.kind != BlockKind::variable) return block.count;
  const std::size_t count = rest_[0];
  rest_ = rest_.subspan(1);
  return count;
}

ByteView PlainReader::skip(const Variable& variable) {
  const std::uint8_t* from = take(variable, variable.size);
  std::size_t size = variable.size;
  if (from != nullptr && variable.type == Type::variable) {
    size = static_cast<std::size_t>(load_code(from, size));
    from = take(variable, size);
  } else if (from != nullptr && has_code(variable.type) && !codes_are_in_range(variable, from)) {
    fail(Fault::Reason::out_of_range, variable);
    from = nullptr;
  }
  return from == nullptr ? ByteView{} : ByteView{from, size};
}

template <Type Kind, class T>
void PlainReader::read(Field<Kind> field, T& value) {
  const Variable& variable = field.variable;
  if constexpr (Kind == Type::variable) {
    value = text_of(skip(variable));
  } else {
    const std::uint8_t* from = has_code(Kind) ? skip(variable).data() : take(variable, facts_of(Kind).size);
    value = from != nullptr ? load_value<Kind, T>(variable, from) : default_value<Kind, T>(variable);
  }
}

void PlainReader::read_fixed(const Variable& variable, ByteSpan value) {
  if (const std::uint8_t* from = take(variable, value.size())) {
    std::copy_n(from, value.size(), value.begin());
  } else {
    std::fill(value.begin(), value.end(), std::uint8_t{0});
  }
}

Result<Extent, Fault> PlainReader::finish() const {
  if (fault_.variable != nullptr) return fault_;
  return Extent{missing_blocks_, rest_.size()};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FLOCKWIRE_PLAIN(kind, T)                                 \
  template void PlainWriter::write(Field<Type::kind>, const T&); \
  template void PlainReader::read(Field<Type::kind>, T&)
// NOLINTEND(bugprone-macro-parentheses)
FLOCKWIRE_PLAIN(u8, std::uint8_t);
FLOCKWIRE_PLAIN(u16, std::uint16_t);
FLOCKWIRE_PLAIN(u32, std::uint32_t);
FLOCKWIRE_PLAIN(u64, std::uint64_t);
FLOCKWIRE_PLAIN(s8, std::int8_t);
FLOCKWIRE_PLAIN(s16, std::int16_t);
FLOCKWIRE_PLAIN(s32, std::int32_t);
FLOCKWIRE_PLAIN(s64, std::int64_t);
FLOCKWIRE_PLAIN(f32, float);
FLOCKWIRE_PLAIN(f64, double);
FLOCKWIRE_PLAIN(vector3, Vector3);
FLOCKWIRE_PLAIN(vector4, Vector4);
FLOCKWIRE_PLAIN(vector3d, Vector3d);
FLOCKWIRE_PLAIN(quaternion, Quaternion);
FLOCKWIRE_PLAIN(uuid, Uuid);
FLOCKWIRE_PLAIN(boolean, bool);
FLOCKWIRE_PLAIN(ip_address, IpAddress);
FLOCKWIRE_PLAIN(ip_port, std::uint16_t);
FLOCKWIRE_PLAIN(variable, std::string);
FLOCKWIRE_PLAIN(ranged, std::int32_t);
FLOCKWIRE_PLAIN(ranged, std::int64_t);
FLOCKWIRE_PLAIN(quantised, double);
FLOCKWIRE_PLAIN(quantised_vector3, Vector3d);
FLOCKWIRE_PLAIN(timestamp, Time);
#undef FLOCKWIRE_PLAIN

}  // namespace detail
}  // namespace flockwire::schema
