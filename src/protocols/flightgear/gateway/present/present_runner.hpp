#pragma once

#include "io/echo_socket.hpp"
#include "protocols/flightgear/gateway/present/link_prober.hpp"

#include <flockwire/io/event_loop.hpp>

namespace flockwire::server::fg {

/// Gives a server that compensates lag what it needs from the system: its thread's load, and ICMP echo.
class PresentRunner {
 public:
  PresentRunner(io::EventLoop& loop, Server& server);

  Result<> set_icmp(bool wanted);
  bool uses_icmp() const { return echoes_ != nullptr; }

 private:
  void measure_load();
  void probe();

  io::EventLoop& loop_;
  Server& server_;
  Time measured_at_;
  Duration worked_;
  io::Timer load_timer_{loop_, [this] { measure_load(); }};
  LinkProber prober_;
  std::unique_ptr<io::EchoSocket> echoes_;
  io::Timer probe_timer_{loop_, [this] { probe(); }};
};

}  // namespace flockwire::server::fg
