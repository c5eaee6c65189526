// What one proxy tells the others, and servers, of the delays that it has measured.
//
// A claim rides in the angular acceleration of a position message. FlightGear always sends zero there and ignores what
// it receives, and servers pass it on, so the message keeps its size and its properties. Each of the three floats is
// an ordinary number below 1e-19 that holds 29 bits:
//
//     bit    31     30..28    27..23    22..0
//          sign      001     exponent  mantissa        the 29 bits are sign, exponent and mantissa, in that order
//
//     float  bits  field
//     x       6    0x35: a claim of version 1
//            10    how much later than the simulator's most prompt messages this one left; all ones if even later
//            13    half the round trip to the server; all ones if unknown
//     y      13    a peer's tag; zero for no peer
//            16    how late that peer's stamps arrive, on the clock of our stamps
//     z      13    the uncertainty of the next field; all ones if our clock is unchecked
//            16    UTC minus our stamps
//
// Times are in tenths of a millisecond. Those of 16 bits wrap round, since only their sums with like values are used.
#pragma once

#include <flockwire/flightgear/message.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace flockwire::flightgear {

struct LinkClaim {
  /// Two peers' latenesses of each other add up to the round trip between them, whatever their clocks read.
  struct Echo {
    std::uint16_t tag = 0;
    Duration lateness{};
  };
  struct CheckedClock {
    Duration behind_utc{};
    Duration uncertainty{};
  };

  /// A simulator sends some way into a frame, and that would hide the path's least delay for a long time.
  Duration sent_late{};
  /// One way from the pilot to their server.
  std::optional<Duration> uplink;
  std::optional<Echo> echo;
  std::optional<CheckedClock> clock;
};

std::optional<LinkClaim> read_claim(const Motion& motion);
void write_claim(const LinkClaim& claim, Motion& motion);

/// When a message would have arrived if its simulator had sent it promptly.
Time prompt_arrival(const Motion& motion, Time arrival);

/// Names a peer in one message. It varies with the stamp, so two callsigns share a tag only now and then.
std::uint16_t peer_tag(std::string_view callsign, const Motion& motion);
/// The value nearest to zero that a sum of wrapped times can stand for.
Duration unwrapped(Duration sum);
/// How long a message took by the clocks: by its sender's checked clock if it claims one, else by its stamp as it is.
Duration delay_by_clocks(Duration stamp, Duration unix_arrival, const std::optional<LinkClaim>& claim);

}  // namespace flockwire::flightgear
