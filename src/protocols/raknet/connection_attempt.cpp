#include "protocols/raknet/connection_attempt.hpp"

#include <algorithm>

namespace flockwire::raknet {
namespace {

constexpr Duration retry_interval = std::chrono::milliseconds{250};
constexpr std::array<std::uint16_t, 3> probed_mtus{largest_mtu, 1200, smallest_mtu};

std::optional<DisconnectReason> refusal_of(const OfflineMessage& message) {
  switch (message.id) {
    case Id::incompatible_version:
      return DisconnectReason::incompatible_version;
    case Id::already_connected:
      return DisconnectReason::already_connected;
    case Id::no_free_connections:
      return DisconnectReason::server_full;
    case Id::banned:
      return DisconnectReason::banned;
    case Id::recently_connected:
    case Id::attempt_failed:
      return DisconnectReason::refused;
    default:
      return message.encrypted ? std::optional(DisconnectReason::encryption_required) : std::nullopt;
  }
}

}  // namespace

ConnectionAttempt::ConnectionAttempt(const ConnectionHost& host, ConnectionId id, const Endpoint& server,
                                     std::string_view password)
    : host_(host),
      setup_{.info = {.id = id, .endpoint = server}, .is_client = true, .password = std::string(password)},
      mtu_limit_(std::min(host.options.max_mtu, path_mtu_limit(server))) {}

bool ConnectionAttempt::receive(const OfflineMessage& message, Time now, DatagramSink& out) {
  if (const auto reason = refusal_of(message)) fail(*reason);
  if (failure_) return false;
  // A server that has become busy asks for a cookie in a second reply. Every request 2 names the first one's MTU.
  if (message.id == Id::open_reply_1 && (!reply_1_ || (message.cookie && !reply_1_->cookie))) {
    if (!reply_1_) setup_.info.mtu = std::clamp(message.mtu, smallest_mtu, mtu_limit_);
    reply_1_ = message;
    send_request(now, out);
  }
  if (message.id != Id::open_reply_2 || !reply_1_) return false;
  setup_.info.guid = message.guid;
  setup_.info.mtu = std::clamp(message.mtu, smallest_mtu, setup_.info.mtu);
  return true;
}

void ConnectionAttempt::advance(Time now, DatagramSink& out) {
  give_up_at_ = std::min(give_up_at_, now + host_.options.timeout);
  grace_.on_advance(now);
  if (now >= grace_.extend(give_up_at_)) fail(DisconnectReason::no_answer);
  if (!failure_ && now >= next_try_) send_request(now, out);
}

void ConnectionAttempt::send_request(Time now, DatagramSink& out) {
  OfflineMessage request{.id = Id::open_request_1, .guid = host_.guid, .version = host_.options.protocol_version};
  if (reply_1_) {
    request.id = Id::open_request_2;
    request.mtu = setup_.info.mtu;
    request.cookie = reply_1_->cookie;
    request.address = setup_.info.endpoint;
  } else {
    request.padded = true;
    // Each size gets a fifth of the timeout, and 2 to 6 probes, so that there is always time left for the smallest.
    const auto probes_per_size =
        static_cast<std::size_t>(std::clamp<Serial>(host_.options.timeout / 5 / retry_interval, 2, 6));
    request.mtu = std::min(mtu_limit_, probed_mtus[std::min(probes_++ / probes_per_size, probed_mtus.size() - 1)]);
  }
  DatagramBuffer buffer;
  out.send(setup_.info.endpoint, write_offline(request, buffer));
  next_try_ = now + retry_interval;
}

}  // namespace flockwire::raknet
