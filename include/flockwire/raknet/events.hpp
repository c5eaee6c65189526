#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/motion/clock_estimator.hpp>
#include <flockwire/raknet/ids.hpp>

#include <optional>
#include <string_view>

// What a Peer reports.

namespace flockwire::raknet {

struct ConnectionInfo {
  ConnectionId id = no_connection;
  Endpoint endpoint;
  Guid guid{};
  /// Who is at the other end, and who we are. One of the two is server_player.
  PlayerId player = server_player;
  PlayerId self = server_player;
  std::uint16_t mtu = 0;
};

struct ConnectionStats {
  Duration round_trip{};
  /// Absent until the other end has answered a ping.
  std::optional<motion::ClockEstimate> clock;
  std::size_t queued_bytes = 0;
  std::size_t in_flight_bytes = 0;
  std::size_t window_bytes = 0;
  std::size_t held_bytes = 0;
  std::uint64_t datagrams_sent = 0;
  std::uint64_t datagrams_lost = 0;
  std::uint64_t frames_resent = 0;
};

enum class DisconnectReason : std::uint8_t {
  closed_locally,
  closed_by_peer,
  timed_out,
  /// The other end sent more than the limits allow, left a message unfinished, or could not keep up with broadcasts.
  overloaded,
  protocol_violation,
  // The rest end an attempt to connect.
  no_answer,
  wrong_password,
  server_full,
  incompatible_version,
  already_connected,
  banned,
  /// Too soon after the last connection from this address, or for no stated reason.
  refused,
  encryption_required,
};

struct Receipt {
  ConnectionId connection = no_connection;
  std::uint32_t tag = 0;
  /// False means that no acknowledgement came in time; the message may still have arrived.
  bool acknowledged = false;
};

/// An answer to Peer::discover. Its bytes live for the call.
struct Discovery {
  Endpoint endpoint;
  Guid guid{};
  Duration round_trip{};
  ByteView advertisement;
};

enum class SendError : std::uint8_t {
  not_connected,
  /// The message is empty, or its first byte is one of RakNet's own ids.
  reserved_id,
  /// A value does not fit the form that describe() gives it, or it is a Time in a message that is not Timed.
  unencodable,
  bad_options,
  too_large,
  queue_full,
};

/// Why a message reached no handler.
enum class Rejection : std::uint8_t { no_handler, malformed, no_timestamp };

struct PeerCounters {
  /// From an address with no connection, and no request or ping either.
  std::uint64_t stray_datagrams = 0;
  std::uint64_t malformed_datagrams = 0;
  std::uint64_t duplicate_datagrams = 0;
  /// Numbered too far from what is expected.
  std::uint64_t out_of_window_datagrams = 0;
  std::uint64_t bad_cookies = 0;
  std::uint64_t refused_connections = 0;
  std::uint64_t unanswered_pings = 0;
  /// With an id of RakNet's own that has no place there, such as a forged receipt.
  std::uint64_t ignored_messages = 0;
  std::uint64_t rejected_messages = 0;
};

std::string_view to_string(DisconnectReason reason);
std::string_view to_string(SendError error);
std::string_view to_string(Rejection rejection);

}  // namespace flockwire::raknet
