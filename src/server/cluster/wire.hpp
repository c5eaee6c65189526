// What servers say to each other over NATS. Numbers are little-endian, and a text is its u8 length and its bytes.
//
//   every message:  u64 server | u64 sequence | i64 its clock, ns | u32 its delay to NATS, µs | body
//   for a region:   records, each:  u8 kind | u16 length | bytes
//     1 member      the member's own bytes
//     2 entity      u32 id | texts: protocol, name, model, type, airline | u8 trust | i64 stamp | i64 sampled at
//                   | 3 f64 position | 4 f32 attitude | 3 f32 velocity | 3 f32 body rate | u8 flags | 3 f32
//                   acceleration | 7 f32 controls | u8 switches | i32 link's delay, µs, or -1 | f32 loss
//     3 removal     u32 id
//   summary:        text server's name | u32 round | u8 is last | text protocol | outlines, each:
//                   u16 id | text name | text model | 3 f32 position | 3 i16 velocity, 0.25 m/s | 3 i8 rotation vector
#pragma once

#include "server/cluster/cluster.hpp"
#include "world/track.hpp"

#include <optional>
#include <vector>

namespace flockwire::server::cluster {

struct Envelope {
  static constexpr std::size_t size = 28;

  ServerId server{};
  /// Rises with each message, so that one which comes by two subscriptions is taken once.
  std::uint64_t sequence = 0;
  Time sent_at{};
  Duration nats_delay{};
};

/// Fills the first `Envelope::size` bytes.
void write_envelope(const Envelope& envelope, ByteSpan message);
/// Removes it from `message`.
std::optional<Envelope> take_envelope(ByteView& message);

/// Later releases may add kinds, which this one skips.
enum class RecordKind : std::uint8_t { member = 1, entity = 2, removal = 3 };

struct Record {
  RecordKind kind{};
  ByteView bytes;
};

void append_record(const Record& record, Bytes& message);
/// Removes it from `body`. Nothing at the end, or if it is cut short.
std::optional<Record> take_record(ByteView& body);

struct EntityRecord {
  world::EntityId id{};
  std::string protocol;
  world::Identity identity;
  motion::Trust trust{};
  /// Its `sampled_at` is on the sender's clock.
  world::Update update;
};

Bytes encode_entity(const world::Track& entity);
std::optional<EntityRecord> decode_entity(ByteView bytes);
Bytes encode_removal(world::EntityId id);
std::optional<world::EntityId> decode_removal(ByteView bytes);

/// What a map or a list needs of an entity. It takes at most 61 bytes.
struct Outline {
  static constexpr std::size_t max_name_bytes = 20;
  static constexpr std::size_t max_model_bytes = 16;

  /// Of the model it keeps only the file's name.
  static Outline of(const world::Track& entity);

  /// It tells entities of one name apart.
  std::uint16_t id = 0;
  std::string name;
  std::string model;
  Kinematics state;
};

/// One part of a server's list of its entities.
struct Summary {
  static constexpr std::size_t max_outlines = 200;

  std::string server_name;
  /// All parts of one list have the same.
  std::uint32_t round = 0;
  bool is_last = false;
  std::string protocol;
  std::vector<Outline> outlines;
};

/// It starts with room for the envelope.
Bytes encode_summary(const Summary& summary);
std::optional<Summary> decode_summary(ByteView body);

}  // namespace flockwire::server::cluster
