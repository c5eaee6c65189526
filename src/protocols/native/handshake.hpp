#pragma once

// What the two sides say in the handshake. Each line is one envelope.
//
//     client -> hello      a cookie of zeros, Noise message 1
//     server <- challenge  the cookie for the client's address
//     client -> hello      that cookie, Noise message 1
//     server <- welcome    Noise message 2, which carries a Welcome
//     client -> confirm    Noise message 3, which carries a Greeting

#include "protocols/native/frames.hpp"
#include "protocols/native/noise.hpp"
#include "protocols/native/parts.hpp"

#include <flockwire/native/client.hpp>

namespace flockwire::native {

using Cookie = std::array<std::uint8_t, 16>;

/// Noise's first message: a key and the tag of an empty payload.
inline constexpr std::size_t first_message_bytes = sizeof(Key) + tag_bytes;

/// With this, a confirm still fits a datagram of the reduced size.
inline constexpr std::size_t max_login_token_bytes = 800;

enum class Refusal : std::uint8_t { version = 1, full, secret, reset };

// The bounds of ServerOptions, which a client checks too.
inline constexpr double min_position_step_m = 1e-6;
inline constexpr double max_position_step_m = 1e3;
inline constexpr double min_rate_hz = 1;
inline constexpr double max_rate_hz = 240;

/// False for NaN.
constexpr bool in_range(double value, double low, double high) {
  return value >= low && value <= high;
}

/// The payload of Noise's second message.
struct Welcome {
  ConnectionId connection = 0;
  /// Its key comes from Noise itself.
  ServerInfo server;

  void fields(auto&& io) {
    io(connection, Flags{&server.key_is_temporary, &server.needs_secret, &server.on_globe}, server.position_step_m,
       server.rate_hz, server.max_message_bytes);
    io.require(in_range(server.position_step_m, min_position_step_m, max_position_step_m) &&
               in_range(server.rate_hz, min_rate_hz, max_rate_hz) && server.max_message_bytes <= message_ceiling_bytes);
  }
};

/// The payload of Noise's third message.
struct Greeting {
  std::string name;
  /// False for a client that takes any template.
  bool has_template = false;
  Key template_digest{};
  /// The client knows the extensions to release 0.1. They are in use once the server's accept says the same.
  bool extended = false;
  std::string login_token{};
  std::optional<ResumeToken> resume_token{};

  void fields(auto&& io) {
    io(Text{name, max_name_bytes}, has_template);
    if (has_template) io(template_digest);
    if (!io.extension(extended)) return;
    io(Flags{&extended}, Text{login_token, max_login_token_bytes});
    io.optional(resume_token);
  }
};

inline Noise start_noise(Noise::Role role, const KeyPair& own, const KeyPair& ephemeral, std::string_view secret) {
  // An open server's secret is the empty text, so that there is one handshake to get right.
  return {role, bytes_of("flockwire native 1"), own, ephemeral,
          sha256({bytes_of("flockwire secret "), bytes_of(secret)})};
}

inline Key template_digest(const schema::Template& messages) {
  return sha256({bytes_of(messages.canonical_text())});
}

}  // namespace flockwire::native
