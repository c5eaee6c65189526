#pragma once

#include "io/console.hpp"
#include "tools/proxy/proxy.hpp"

#include <set>
#include <string>

namespace flockwire::proxy {

/// The live table: the link, advice, then one row for each pilot, wingmen and the nearest first.
std::vector<std::string> status_lines(const Proxy& proxy, Time now);

/// Keeps the pilot informed on standard error, and on a terminal lets keys change the view.
class Dashboard {
 public:
  /// `ntp` may be null.
  Dashboard(io::EventLoop& loop, Proxy& proxy, const NtpClient* ntp);

 private:
  void refresh();
  void report_clock(Time now);
  void warn_of_accuracy();
  void announce(const std::string& news);
  void on_key(char key);

  Proxy& proxy_;
  const NtpClient* ntp_;
  io::LivePanel panel_{stderr};
  io::Keyboard keyboard_;
  io::Timer timer_;
  ServerLink::Health health_ = ServerLink::Health::unknown;
  std::optional<Endpoint> simulator_;
  std::string clock_state_;
  /// Each pilot is warned of once.
  std::set<std::string> warned_;
};

}  // namespace flockwire::proxy
