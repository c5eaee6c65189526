#pragma once

// The bytes of an entity's description and controls, and of a payload.
//
//     description:  varint owner | varint epoch | text name | text model | text type | text airline | marks.hpp
//     controls:     six u8 ratios | u16 engine rpm | u8 switches, or nothing if all are zero
//     payload:      varint type, 0 for plain bytes | bytes

#include "protocols/native/fields.hpp"
#include "protocols/native/marks.hpp"

#include <flockwire/native/peer.hpp>

namespace flockwire::native {

inline constexpr std::size_t max_name_bytes = 64;
/// Of an entity's custom or private state.
inline constexpr std::size_t max_state_bytes = 500;

/// One of an identity's texts, with its limit.
struct IdentityText {
  std::string world::Identity::*member;
  std::string_view label;
  std::size_t max_bytes;
};

inline constexpr std::array<IdentityText, 4> identity_texts{{{&world::Identity::name, "name", max_name_bytes},
                                                             {&world::Identity::model, "model", 255},
                                                             {&world::Identity::type, "type", 32},
                                                             {&world::Identity::airline, "airline", 32}}};

inline bool has_room_for_marks(const world::Identity& identity) {
  std::size_t bytes = 0;
  for (const IdentityText& text : identity_texts) bytes += (identity.*text.member).size();
  return bytes <= max_marked_text_bytes;
}

struct Description {
  ClientId owner{};
  /// The ownership epoch counts transfers. It tells a former owner's late packets from the present owner's.
  std::uint32_t epoch = 0;
  world::Identity identity;
  Marks marks{};

  void fields(auto&& io) {
    io(Varint<ClientId>{owner}, Varint<std::uint32_t>{epoch});
    for (const IdentityText& text : identity_texts) io(Text{identity.*text.member, text.max_bytes});
    if (has_room_for_marks(identity) && io.extension(marks.any())) marks.fields(io);
  }
};

Result<> check_identity(const world::Identity& identity);
/// As check_identity(), for an entity that is to have marks.
Result<> check_markable(const world::Identity& identity);
/// Cuts each text to its limit, between characters.
world::Identity fit_identity(world::Identity identity);

/// Empty if all are at their defaults.
ByteView encode_controls(world::Controls controls, std::array<std::uint8_t, 9>& buffer);
world::Controls decode_controls(ByteView bytes);

inline bool is_blank(const Payload& payload) {
  return payload.type == nullptr && payload.bytes.empty();
}
/// Fails, naming it as `what`, if the payload has more than `max_bytes`.
Result<> check_size(const Payload& payload, std::string_view what, std::size_t max_bytes);
/// Fails if the payload's type is not in `messages`.
Result<> encode_payload(const Payload& payload, const schema::Template& messages, Bytes& into);
/// Whether it is a message that only the server may send.
bool is_trusted_payload(ByteView bytes, const schema::Template& messages);
/// A type that is not in `messages` reads as plain bytes.
void decode_payload(ByteView bytes, const schema::Template& messages, Duration clock_offset, Payload& into);

}  // namespace flockwire::native
