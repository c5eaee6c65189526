// The chat line in a pilot's messages: reading it, and keeping from the others what they must not get.
#pragma once

#include <flockwire/flightgear/message.hpp>

#include <optional>
#include <string>
#include <vector>

namespace flockwire::server::fg {

/// A chat line that starts with a slash and a letter.
struct ChatCommand {
  /// In lower case, without the slash.
  std::string word;
  /// Split at spaces and commas.
  std::vector<std::string> arguments;
};

std::optional<ChatCommand> parse_command(std::string_view line);

/// FlightGear repeats a line in every message for 10 s. It is empty if there is none.
std::string read_chat(const flightgear::MessageView& message);

/// The message as others may get it, or nothing if it may pass as it is. A command is blanked, and no line can break
/// in two or hold the server's callsign.
std::optional<flightgear::Packet> censor_chat(const flightgear::MessageView& message);

/// Whether a reader of the chat could take that callsign for the server's.
bool poses_as_server(std::string_view callsign);

}  // namespace flockwire::server::fg
