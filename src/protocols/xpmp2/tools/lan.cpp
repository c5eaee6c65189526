#include "protocols/xpmp2/tools/lan.hpp"

#include "base/core/text.hpp"
#include "protocols/xpmp2/lan_limits.hpp"

#include <flockwire/xpmp2/preferences.hpp>

#include <fmt/core.h>

namespace flockwire::tools {

std::string over_limit_warning(const xpmp2::ReceiverOptions& options) {
  return fmt::format("XPMP2 records were left out, because at most {} aircraft of {} senders are followed at once",
                     options.max_aircraft, options.max_senders);
}

Result<std::unique_ptr<Xpmp2Lan>> Xpmp2Lan::open(io::EventLoop& loop, const Options& options) {
  const auto preferences = xpmp2::read_preferences(options.preferences);
  if (!preferences) return preferences.error();
  if (!preferences->source.empty()) options.say("read " + printable(preferences->source));
  for (const std::string& warning : preferences->warnings) options.say(warning);

  const bool from_file = options.interface_name.empty() && !preferences->interface_name.empty();
  io::MulticastOptions wanted{.group = preferences->group,
                              .interface_name = from_file ? preferences->interface_name : options.interface_name,
                              .hops = preferences->hops,
                              .max_datagram = xpmp2::longest_datagram,
                              .buffer_bytes = xpmp2::socket_buffer_bytes};
  auto socket = io::MulticastSocket::open(loop, wanted);
  if (!socket && from_file) {
    options.say("remoteSendIntf: " + socket.error().message + "; using all");
    wanted.interface_name.clear();
    socket = io::MulticastSocket::open(loop, wanted);
  }
  if (!socket) return socket.error();

  auto lan = std::make_unique<Xpmp2Lan>(
      xpmp2::ReceiverOptions{.group = wanted.group, .track_motion = false, .wait_for_velocity = false});
  lan->socket = std::move(*socket);
  const auto say_status = [say = options.say, &member = *lan->socket] {
    say("listening to XPMP2 at " + member.status());
  };
  say_status();
  lan->socket->on_change(say_status);
  lan->socket->run(lan->receiver);
  return lan;
}

}  // namespace flockwire::tools
