// A server that compensates lag sends messages that their pilots never sent as such. It marks them in the reply port,
// which no receiver reads, so that the tools can tell them from the originals in a capture.
#pragma once

#include <flockwire/flightgear/message.hpp>

#include <cstdint>

namespace flockwire::flightgear {

/// "FWRS", which is no port number.
inline constexpr std::uint32_t restamped_mark = 0x46575253;
/// The callsign under which a server speaks in the chat. FlightGear does not let a pilot choose it.
inline constexpr std::string_view server_callsign = "*SERVER";

inline bool is_restamped(const MessageView& message) {
  return message.header().reply_port == restamped_mark;
}

/// Writes a position message into `copy` with another stamp and the mark, and gives that part of `copy`.
ByteView restamp(ByteView message, double time_s, std::array<std::uint8_t, max_datagram_size>& copy);

}  // namespace flockwire::flightgear
