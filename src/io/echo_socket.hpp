#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/io/event_loop.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace flockwire::io {

/// Sends ICMP echo requests over IPv4, each with a nonce, and reports the replies. Destroying it ends its calls.
class EchoSocket {
 public:
  using OnReply = std::function<void(const Address& from, std::uint64_t nonce)>;

  static Result<std::unique_ptr<EchoSocket>> open(EventLoop& loop, OnReply on_reply);
  ~EchoSocket();
  EchoSocket(const EchoSocket&) = delete;
  EchoSocket& operator=(const EchoSocket&) = delete;

  /// A request that cannot be sent at once is left out.
  void send(const Address& to, std::uint64_t nonce);

 private:
  struct State;
  explicit EchoSocket(std::shared_ptr<State> state);
  std::shared_ptr<State> state_;
};

/// The nonce of an echo reply to one of our requests. An IPv4 header may come first.
std::optional<std::uint64_t> read_echo_reply(ByteView packet);

}  // namespace flockwire::io
