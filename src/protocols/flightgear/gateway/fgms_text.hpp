#pragma once

// The text formats of fgms, the original multiplayer server, which existing maps and flight trackers read.

#include "protocols/flightgear/gateway/server.hpp"

namespace flockwire::server::fg {

/// The release whose formats these are. Readers look for it.
inline constexpr std::string_view fgms_version = "0.13.10";

/// A number cut, not rounded, to six decimals, with fgms's spellings `0` and `5500.0`.
std::string fgms_number(double value);
/// A callsign or model as one printable word that cannot be taken for a separator or comment.
std::string fgms_word(std::string_view text);

/// What fgms serves on its telnet port. `tracker_host` is empty unless the server is tracked.
std::string player_list(const Server& server, std::string_view server_name, std::string_view tracker_host);

/// The reports for a flight tracker. `utc` is Unix time.
std::string tracker_event(const Pilot& pilot, bool joined, Duration utc);
std::string tracker_position(const Pilot& pilot, Duration utc);

}  // namespace flockwire::server::fg
