#pragma once

// One description of a message's layout serves to write it and to read it, so the two cannot drift apart. A message
// has a member `void fields(auto&& io)` that calls `io(field...)` with its fields in the order of the wire.

#include "protocols/native/datagrams.hpp"

#include <flockwire/geo/kinematics.hpp>

#include <algorithm>
#include <utility>

namespace flockwire::native {

/// Marks a field of 32 bits that is coded as a varint.
template <class T>
struct Varint {
  T& value;
};

/// Marks a field that is coded as a length and bytes. Longer text is cut when written, and refused when read.
struct Text {
  std::string& value;
  std::size_t max_bytes;
};

/// Flags that share one byte, from its lowest bit up.
using Flags = std::initializer_list<bool*>;

struct FieldWriter {
  wire::ByteWriter& out;

  void operator()(const auto&... fields) { (put(fields), ...); }
  void require(bool /*valid*/) {}
  /// Whether there are fields here that release 0.1 does not have. A writer says so by `present`.
  static bool extension(bool present) { return present; }

  void put(wire::Scalar auto value) { out.be(value); }
  void put(bool value) { out.u8(value ? 1 : 0); }
  void put(ByteView key) { out.bytes(key); }
  void put(const Vec3& vector) { (*this)(vector.x, vector.y, vector.z); }
  void put(Text text) { put_text(out, std::string_view(text.value).substr(0, text.max_bytes)); }
  template <class T>
  void put(Varint<T> number) {
    put_varint(out, static_cast<std::uint32_t>(number.value));
  }
  void put(Flags flags) {
    unsigned byte = 0;
    for (unsigned bit = 0; const bool* flag : flags) byte |= (*flag ? 1U : 0U) << bit++;
    out.u8(static_cast<std::uint8_t>(byte));
  }
  /// A last field, which older senders leave out.
  void optional(const auto& field) {
    if (field) put(*field);
  }

  /// A list that runs to the end of the message.
  void list(auto& entries, std::size_t /*max_entries*/) {
    for (auto& entry : entries) entry.fields(*this);
  }
};

struct FieldReader {
  wire::ByteReader in;

  void operator()(auto&&... fields) { (get(fields), ...); }
  void require(bool valid) {
    if (!valid) in.fail();
  }
  bool extension(bool /*present*/) const { return in.remaining() > 0; }

  void get(wire::Scalar auto& value) { value = in.be<std::decay_t<decltype(value)>>(); }
  void get(bool& value) { value = in.u8() != 0; }
  void get(ByteSpan key) {
    const ByteView bytes = in.bytes(key.size());
    std::copy(bytes.begin(), bytes.end(), key.begin());
  }
  void get(Vec3& vector) { (*this)(vector.x, vector.y, vector.z); }
  void get(Text text) { text.value = get_text(in, text.max_bytes); }
  template <class T>
  void get(Varint<T> number) {
    number.value = static_cast<T>(get_varint(in, UINT32_MAX));
  }
  void get(Flags flags) {
    for (unsigned byte = in.u8(); bool* flag : flags) *flag = (std::exchange(byte, byte >> 1) & 1) != 0;
  }
  void optional(auto& field) {
    if (in.remaining() >= sizeof *field) get(field.emplace());
  }

  void list(auto& entries, std::size_t max_entries) {
    while (in.remaining() > 0 && entries.size() < max_entries) entries.emplace_back().fields(*this);
  }
};

/// The longest message that encode_fields() usually takes, which is an entity's description. A larger scratch buffer at
/// each spawn scatters the entities over the heap, and that slows every later update.
inline constexpr std::size_t max_fields_bytes = 400;

template <class Message>
Bytes encode_fields(Message message, std::size_t max_bytes = max_fields_bytes) {
  return make_bytes(max_bytes, [&](wire::ByteWriter& out) { message.fields(FieldWriter{out}); });
}

/// Bytes after the last field are ignored, so that later versions can add fields.
template <class Message>
std::optional<Message> decode_fields(ByteView bytes) {
  FieldReader reader{wire::ByteReader(bytes)};
  Message message;
  message.fields(reader);
  return reader.in.ok() ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace flockwire::native
