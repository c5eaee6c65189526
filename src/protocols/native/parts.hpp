#pragma once

// The bytes of an entity's description and controls, and of a payload.

#include <flockwire/native/peer.hpp>

namespace flockwire::native {

inline constexpr std::size_t max_name_bytes = 64;

struct Description {
  ClientId owner{};
  /// Counts transfers. It tells a former owner's late packets from the present owner's.
  std::uint32_t tenure = 0;
  world::Identity identity;
};

Result<> check_identity(const world::Identity& identity);
/// Cuts each text to its limit, between characters.
world::Identity fit_identity(world::Identity identity);
Bytes encode_description(const Description& description);
std::optional<Description> decode_description(ByteView bytes);

/// Empty if all are at their defaults.
ByteView encode_controls(const world::Controls& controls, std::array<std::uint8_t, 9>& buffer);
world::Controls decode_controls(ByteView bytes);

/// Fails if the payload's type is not in `messages`.
Result<> encode_payload(const Payload& payload, const schema::Template& messages, Bytes& into);
/// Whether it is a message that only the server may send.
bool is_trusted_payload(ByteView bytes, const schema::Template& messages);
/// A type that is not in `messages` reads as plain bytes.
void decode_payload(ByteView bytes, const schema::Template& messages, Duration clock_offset, Payload& into);

}  // namespace flockwire::native
