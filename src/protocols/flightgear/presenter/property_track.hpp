#pragma once

#include <flockwire/flightgear/message.hpp>

#include <cstddef>
#include <vector>

namespace flockwire::presenter {

/// One aircraft's properties over the last few seconds, on its own clock. They are never predicted.
class PropertyTrack {
 public:
  /// Messages must come in order.
  void push(const flightgear::MessageView& message, Duration stamp);
  /// A message with the properties at that moment, which must not go back. Real numbers move evenly between two
  /// messages, as in FlightGear. All else passes byte for byte, and no text is skipped. Push a message first.
  flightgear::Packet take(Duration stamp);

 private:
  struct Entry {
    Duration stamp;
    /// Of its text properties, which carry chat and events.
    std::size_t text_hash;
    flightgear::Packet packet;
  };

  /// The message whose properties are being passed on, then those that are not yet due.
  std::vector<Entry> entries_;
};

}  // namespace flockwire::presenter
