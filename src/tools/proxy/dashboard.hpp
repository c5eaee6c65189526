#pragma once

#include "io/console.hpp"
#include "tools/proxy/proxy.hpp"

namespace flockwire::proxy {

/// The live table: the link, then one row for each pilot, nearest first.
std::vector<std::string> status_lines(const Proxy& proxy, Time now);

/// Keeps the pilot informed on standard error, and on a terminal lets keys change the view.
class Dashboard {
 public:
  Dashboard(io::EventLoop& loop, Proxy& proxy);

 private:
  void refresh();
  void announce(const std::string& news);
  void on_key(char key);

  Proxy& proxy_;
  io::LivePanel panel_{stderr};
  io::Keyboard keyboard_;
  io::Timer timer_;
  ServerLink::Health health_ = ServerLink::Health::unknown;
  std::optional<Endpoint> simulator_;
};

}  // namespace flockwire::proxy
