#pragma once

#include <flockwire/io/multicast_socket.hpp>
#include <flockwire/xpmp2/receiver.hpp>

namespace flockwire::tools {

/// What to say after the count of xpmp2::ReceiverCounters::over_limit.
std::string over_limit_warning(const xpmp2::ReceiverOptions& options);

/// A receiver that calls for the LAN's traffic, for `watch` and `record`.
struct Xpmp2Lan {
  struct Options {
    /// Empty takes the one in XPMP2.prf, or else every suitable one.
    std::string interface_name;
    /// As for xpmp2::read_preferences.
    std::string preferences;
    /// Takes warnings, and the status line whenever that changes.
    std::function<void(const std::string&)> say;
  };

  static Result<std::unique_ptr<Xpmp2Lan>> open(io::EventLoop& loop, const Options& options);
  explicit Xpmp2Lan(const xpmp2::ReceiverOptions& options) : receiver(options) {}

  xpmp2::Receiver receiver;
  std::unique_ptr<io::MulticastSocket> socket;
};

}  // namespace flockwire::tools
