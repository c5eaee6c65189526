#pragma once

// What the two sides say while shaking hands.

#include "protocols/native/datagrams.hpp"
#include "protocols/native/noise.hpp"

#include <flockwire/native/client.hpp>

namespace flockwire::native {

using Cookie = std::array<std::uint8_t, 16>;

/// Noise's first message: a key and the tag of an empty payload.
inline constexpr std::size_t first_message_bytes = sizeof(Key) + tag_bytes;

enum class Refusal : std::uint8_t { version = 1, full, secret };

/// The payload of Noise's second message.
struct Welcome {
  ConnectionId connection = 0;
  /// Its key comes from Noise itself.
  ServerInfo server;
};

/// The payload of Noise's third message.
struct Greeting {
  std::string name;
  /// Nothing from a client that takes any template.
  std::optional<Key> template_digest;
};

Noise start_noise(Noise::Role role, const KeyPair& own, const KeyPair& ephemeral, std::string_view secret);
Key template_digest(const schema::Template& messages);

Bytes encode_welcome(const Welcome& welcome);
std::optional<Welcome> decode_welcome(ByteView bytes);
Bytes encode_greeting(const Greeting& greeting);
std::optional<Greeting> decode_greeting(ByteView bytes);

/// An envelope around `parts`, padded with zeros to `min_bytes`.
Bytes make_datagram(DatagramKind kind, const Token& token, std::initializer_list<ByteView> parts,
                    std::size_t min_bytes = 0);

// The bounds of ServerOptions, which a client checks too.
inline constexpr double min_position_step_m = 1e-6;
inline constexpr double max_position_step_m = 1e3;
inline constexpr double min_rate_hz = 1;
inline constexpr double max_rate_hz = 240;

/// False for NaN.
constexpr bool in_range(double value, double low, double high) {
  return value >= low && value <= high;
}

}  // namespace flockwire::native
