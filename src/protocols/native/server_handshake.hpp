#pragma once

#include "base/core/token_bucket.hpp"
#include "protocols/native/handshake.hpp"

#include <deque>
#include <map>

namespace flockwire::native {

/// The server's side of the handshake. Until a client has shown that it receives at its address, the server stores
/// nothing for it, does no key exchange, and answers with fewer bytes than it was sent.
class ServerHandshake {
 public:
  /// A client that has completed the handshake.
  struct Admission {
    ConnectionId connection = 0;
    SessionKeys keys;
    Key client_key{};
    Greeting greeting;
  };

  struct Setup {
    KeyPair key;
    std::string secret;
    ServerInfo info;
    /// Whether it is worth exchanging keys with a client at that address.
    std::function<bool(const Address&)> has_room;
    /// False if the server is full after all.
    std::function<bool(const Endpoint&, const Admission&, DatagramSink&)> admit;
  };

  ServerHandshake(Setup setup, Counters& counters);

  /// Takes a hello or a confirm.
  void receive(const Endpoint& from, const Envelope& envelope, Time now, DatagramSink& out);
  bool awaits_confirm(const Endpoint& from, ConnectionId connection) const;
  std::size_t pending() const { return pending_.size(); }

 private:
  /// One attempt at the handshake is known by its address and its token.
  using Attempt = std::pair<Endpoint, Token>;
  struct Pending {
    /// Gone once the handshake is complete. The entry stays, so that late copies are recognised.
    std::optional<Noise> noise;
    ConnectionId connection = 0;
    Bytes welcome;
    bool found_full = false;
  };

  void take_hello(const Attempt& attempt, ByteView body, Time now, DatagramSink& out);
  void take_confirm(const Attempt& attempt, ByteView message, Time now, DatagramSink& out);
  Cookie make_cookie(const Attempt& attempt, std::int64_t period) const;
  bool may_exchange_keys(const Address& address, Time now);
  void refuse(const Attempt& attempt, Refusal refusal, DatagramSink& out);

  Setup setup_;
  Counters& counters_;
  Key cookie_key_ = random_bytes<sizeof(Key)>();
  std::map<Attempt, Pending> pending_;
  std::deque<std::pair<Time, Attempt>> expiries_;
  TokenBucket all_exchanges_;
  /// Addresses share these by a keyed hash, which bounds their memory.
  std::vector<TokenBucket> exchanges_by_address_;
};

/// What counts as one machine: an IPv4 address, or an IPv6 /64.
inline Address host_of(const Address& address) {
  return address.prefix(address.is_v4() ? 32 : 64);
}

}  // namespace flockwire::native
