#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

namespace flockwire::capture {

struct Datagram {
  /// The capture's packet number, from 1. A fragmented datagram has that of the fragment that completed it.
  std::uint64_t frame = 0;
  /// Unix time.
  Time time{};
  Endpoint from;
  Endpoint to;
  ByteView bytes;
};

}  // namespace flockwire::capture
