#pragma once

#include <flockwire/flightgear/message.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace flockwire::flightgear {

/// Parses messages as MessageView::parse() does, but mends those that FlightGear shows only by reading out of bounds:
/// one whose last record overruns the datagram, and one whose model path has no terminator.
class MessageReader {
 public:
  /// A sound message is viewed in place. A mended one lives in this reader, until the next call.
  Result<MessageView, Fault> read(ByteView datagram);

 private:
  std::size_t mend_last_record(ByteView datagram);

  std::array<std::uint8_t, max_datagram_size> mended_{};
};

}  // namespace flockwire::flightgear
