#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

#include <optional>

namespace flockwire::capture {

struct Datagram {
  /// The capture's packet number, from 1. A fragmented datagram has that of the fragment that completed it.
  std::uint64_t frame = 0;
  /// Unix time.
  Time time{};
  Endpoint from;
  Endpoint to;
  ByteView bytes;
  /// Which of the capture's files it is from.
  std::size_t part = 0;
};

/// A reading of a sender's own clock, which a step of the capturing machine's clock leaves alone.
struct SenderStamp {
  std::uint64_t sender = 0;
  Duration stamp{};
};
/// It gives nothing for a datagram that has no stamp, or is of another protocol.
using StampReader = std::optional<SenderStamp> (*)(ByteView datagram);

/// A datagram with its own copy of the bytes, for keeping while the file is read on.
class StoredDatagram {
 public:
  explicit StoredDatagram(const Datagram& datagram)
      : header_(datagram), bytes_(datagram.bytes.begin(), datagram.bytes.end()) {}

  Time time() const { return header_.time; }
  Datagram view() const { return pointing_at(bytes_); }
  /// Moves the bytes into `home`, where the result points.
  Datagram release(Bytes& home) {
    home = std::move(bytes_);
    return pointing_at(home);
  }

 private:
  Datagram pointing_at(const Bytes& bytes) const {
    Datagram datagram = header_;
    datagram.bytes = bytes;
    return datagram;
  }

  Datagram header_;
  Bytes bytes_;
};

}  // namespace flockwire::capture
