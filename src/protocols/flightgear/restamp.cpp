#include "protocols/flightgear/restamp.hpp"

#include "protocols/flightgear/layout.hpp"

#include <algorithm>

namespace flockwire::flightgear {

ByteView restamp(ByteView message, double time_s, std::array<std::uint8_t, max_datagram_size>& copy) {
  std::copy(message.begin(), message.end(), copy.begin());
  write_at(copy, offset::reply_port, restamped_mark);
  write_at(copy, offset::motion, time_s);
  return {copy.data(), message.size()};
}

}  // namespace flockwire::flightgear
