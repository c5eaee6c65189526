#pragma once

#include "server/log.hpp"
#include "server/report.hpp"

#include <flockwire/io/udp_socket.hpp>

namespace flockwire::server::fg {

/// Tells the operator what the system has done to the FlightGear socket: smaller buffers than it asked for, and
/// datagrams dropped for want of room.
class SocketHealth {
 public:
  /// This holds about a tenth of a second from 3000 pilots.
  static constexpr int wanted_buffer_bytes = 4 << 20;

  SocketHealth(io::EventLoop& loop, const io::UdpSocket& socket, Log& log);
  void report(Report& report) const;

 private:
  void check();

  const io::UdpSocket& socket_;
  Log& log_;
  std::uint64_t drops_seen_ = 0;
  std::uint64_t drops_logged_ = 0;
  Time alerts_until_ = Time::min();
  Time logs_again_at_ = Time::min();
  io::Timer timer_;
};

}  // namespace flockwire::server::fg
