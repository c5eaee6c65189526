#pragma once

#include "base/reliability/pause_grace.hpp"
#include "protocols/native/client_handshake.hpp"

namespace flockwire::native {

/// Drives a client's handshake: it repeats each request, starts again after a silence, and gives up in the end.
class Connector {
 public:
  /// `options` must outlive it.
  Connector(const Endpoint& server, const ClientOptions& options)
      : server_(server), options_(options), key_(options.key ? *options.key : KeyPair::generate()) {}

  /// The first call starts the time allowed.
  bool timed_out(Time now) {
    if (!give_up_at_) give_up_at_ = now + std::clamp<Duration>(options_.connect_timeout, {}, std::chrono::years{1});
    grace_.on_advance(now);
    give_up_at_ = grace_.extend(*give_up_at_);
    return now >= *give_up_at_;
  }

  /// Sends the request if it is due. True if a new attempt has begun, which makes the last one's keys useless.
  bool advance(Time now, DatagramSink& out) {
    const bool restart = !handshake || now - progress_at_ >= attempt_timeout;
    if (restart) {
      handshake.emplace(options_, key_, KeyPair::generate());
      progress_at_ = next_request_ = now;
    }
    if (now < next_request_) return restart;
    out.send(server_, handshake->request());
    next_request_ = now + request_interval;
    return restart;
  }

  /// True if this was the server's welcome. An error is final.
  Result<bool> receive(const Envelope& envelope, Time now) {
    auto progressed = handshake ? handshake->receive(envelope) : false;
    if (!progressed || !*progressed) return progressed;
    progress_at_ = next_request_ = now;
    return handshake->welcome().has_value();
  }

  Time next_deadline() const { return std::min(give_up_at_.value_or(Time::min()), handshake ? next_request_ : never); }

  /// The present attempt. Reset it once the server has sent a packet, which shows that the confirm has arrived.
  std::optional<ClientHandshake> handshake;

 private:
  static constexpr Duration request_interval = std::chrono::milliseconds{150};
  /// After this long without progress, the server may have forgotten the attempt.
  static constexpr Duration attempt_timeout = std::chrono::seconds{3};

  Endpoint server_;
  const ClientOptions& options_;
  KeyPair key_;
  std::optional<Time> give_up_at_;
  reliability::PauseGrace grace_;
  Time progress_at_{};
  Time next_request_{};
};

}  // namespace flockwire::native
