#pragma once

// The bytes of an entity's description and controls, and of a payload.
//
//     description:  varint owner | varint epoch | text name | text model | text type | text airline
//     controls:     six u8 ratios | u16 engine rpm | u8 switches, or nothing if all are zero
//     payload:      varint type, 0 for plain bytes | bytes

#include "protocols/native/fields.hpp"

#include <flockwire/native/peer.hpp>

namespace flockwire::native {

inline constexpr std::size_t max_name_bytes = 64;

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

struct Description {
  ClientId owner{};
  /// The ownership epoch counts transfers. It tells a former owner's late packets from the present owner's.
  std::uint32_t epoch = 0;
  world::Identity identity;

  void fields(auto&& io) {
    io(Varint<ClientId>{owner}, Varint<std::uint32_t>{epoch});
    for (const IdentityText& text : identity_texts) io(Text{identity.*text.member, text.max_bytes});
  }
};

Result<> check_identity(const world::Identity& identity);
/// Cuts each text to its limit, between characters.
world::Identity fit_identity(world::Identity identity);

/// Empty if all are at their defaults.
ByteView encode_controls(world::Controls controls, std::array<std::uint8_t, 9>& buffer);
world::Controls decode_controls(ByteView bytes);

/// Fails if the payload's type is not in `messages`.
Result<> encode_payload(const Payload& payload, const schema::Template& messages, Bytes& into);
/// Whether it is a message that only the server may send.
bool is_trusted_payload(ByteView bytes, const schema::Template& messages);
/// A type that is not in `messages` reads as plain bytes.
void decode_payload(ByteView bytes, const schema::Template& messages, Duration clock_offset, Payload& into);

}  // namespace flockwire::native
