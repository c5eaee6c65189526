#pragma once

#include <flockwire/flightgear/message.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace flockwire::presenter {

/// A position message with what blending needs to know of its records. Finding that costs more than all else that is
/// done with a message, so a server does it once for all who are shown the aircraft.
struct IndexedMessage {
  /// Its value is the last part of its record: a scaled integer in the short form, and a float in the long.
  struct Real {
    flightgear::PropertyId id;
    std::uint16_t value_offset;
    bool is_short;
  };

  explicit IndexedMessage(const flightgear::MessageView& message);

  flightgear::Packet packet;
  flightgear::Callsign callsign;
  flightgear::Motion motion;
  flockwire::motion::Sample sample;
  /// Of its text properties, which carry chat and events.
  std::size_t text_hash = 0;
  std::vector<Real> reals;
};

using SharedMessage = std::shared_ptr<const IndexedMessage>;

/// One aircraft's properties over the last few seconds, on its own clock. They are never predicted.
class PropertyTrack {
 public:
  /// Messages must come in order.
  void push(SharedMessage message, Duration stamp);
  /// A message with the properties at that moment, which must not go back. Real numbers move evenly between two
  /// messages, as in FlightGear. All else passes byte for byte, and no text is skipped. Push a message first.
  flightgear::Packet take(Duration stamp);

 private:
  struct Entry {
    Duration stamp;
    SharedMessage message;
  };

  /// The message whose properties are being passed on, then those that are not yet due.
  std::vector<Entry> entries_;
};

}  // namespace flockwire::presenter
