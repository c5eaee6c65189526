#pragma once

#include "protocols/flightgear/gateway/server.hpp"

#include <deque>
#include <functional>
#include <map>

namespace flockwire::server::fg {

/// Measures viewers' links by ICMP echo. A source address can be forged, so it pings only addresses that have been
/// flying for some time, and far less often than they send.
class LinkProber {
 public:
  static constexpr std::chrono::seconds flying_time{20};
  static constexpr std::chrono::seconds interval{1};
  using SendEcho = std::function<void(const Address& to, std::uint64_t nonce)>;

  LinkProber(const Server& server, SendEcho send) : server_(server), send_(std::move(send)) {}

  /// Call it once in `interval`.
  void probe(Time now);
  void take_reply(const Address& from, std::uint64_t nonce, Time now);

 private:
  struct Target {
    Time due_at{};
    Time seen_at{};
    /// Of the request that awaits its reply.
    std::optional<std::uint64_t> nonce;
    Time sent_at{};
    int unanswered = 0;
    std::deque<Duration> round_trips;
  };

  void ping(const Address& address, Target& target, Time now);

  const Server& server_;
  SendEcho send_;
  std::map<Address, Target> targets_;
};

}  // namespace flockwire::server::fg
