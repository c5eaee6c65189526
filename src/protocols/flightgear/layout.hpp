#pragma once

// The layout of a FlightGear multiplayer message. Every number is big-endian, and text is filled up with zeros.
//
//   offset  bytes  header, in every message
//        0      4  magic: "FGFS", or "SFGF" between servers
//        4      4  version: 0x00010001
//        8      4  message id: 7 position, 9 ping, 10 pong, 1 the chat of old clients
//       12      4  length of the whole datagram
//       16      4  range in nautical miles
//       20      4  reply port
//       24      8  callsign
//                  in a position message only
//       32     96  model path
//      128     16  time and lag in seconds, f64 each
//      144     24  position in ECEF, 3 x f64
//      168     60  orientation, velocity, body rate, acceleration and angular acceleration, 3 x f32 each
//      228      4  pad: 0 in version 1, 0x1face002 in version 2
//      232    ...  property records (see record.cpp), up to 1200 bytes in all

#include <flockwire/flightgear/message.hpp>
#include <flockwire/wire/bytes.hpp>

namespace flockwire::flightgear {

inline constexpr std::uint32_t client_magic = 0x46474653;  // "FGFS"
inline constexpr std::uint32_t relay_magic = 0x53464746;   // "SFGF"
inline constexpr std::uint32_t wire_version = 0x00010001;

namespace offset {
inline constexpr std::size_t magic = 0;
inline constexpr std::size_t version = 4;
inline constexpr std::size_t id = 8;
inline constexpr std::size_t length = 12;
inline constexpr std::size_t range = 16;
inline constexpr std::size_t reply_port = 20;
inline constexpr std::size_t callsign = 24;
inline constexpr std::size_t model = 32;
inline constexpr std::size_t motion = 128;
inline constexpr std::size_t position = 144;
inline constexpr std::size_t orientation = 168;
inline constexpr std::size_t pad = 228;
}  // namespace offset

/// The caller has checked the length.
template <class T = std::uint32_t>
T read_at(ByteView bytes, std::size_t at) {
  return wire::load<T, std::endian::big>(bytes.data() + at);
}

template <class T>
void write_at(ByteSpan bytes, std::size_t at, T value) {
  wire::store<T, std::endian::big>(bytes.data() + at, value);
}

/// Records carry no type, so the id's kind is needed to find where one ends.
enum class RecordKind : std::uint8_t { unknown, number, text };
RecordKind record_kind(PropertyId id);

/// Where the records of a position message start. It has none if this gives nothing.
std::optional<std::size_t> find_first_record(ByteView position);

/// The size that the record at the start of `bytes` claims, which may be more than is there; zero for an unknown id.
std::size_t claimed_record_size(ByteView bytes);

/// The size of the whole records of numbers with which `bytes` start. Nearly all of a message is such a run.
std::size_t leading_numbers_size(ByteView bytes);

/// False if the record's id, form and value do not agree, or if it does not fit.
bool write_record(const Record& record, wire::ByteWriter& out);

}  // namespace flockwire::flightgear
