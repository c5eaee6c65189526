// Asks one time server for UTC, as an SNTP client (RFC 4330). It sets no clock.
//
//     offset  size  field, big-endian
//      0      1     leap indicator (2 bits), version (3), mode (3)
//      1      1     stratum; zero in a refusal, whose code is at offset 12
//      4      4     the server's round trip to its own source, in 1/65536 s
//      8      4     the server's own uncertainty, in 1/65536 s
//     24      8     the question's transmit time, returned
//     32      8     when the server received it: seconds since 1900, and a 32-bit fraction
//     40      8     when the sender transmitted
#pragma once

#include "base/core/random.hpp"

#include <flockwire/core/node.hpp>
#include <flockwire/motion/clock_estimator.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace flockwire::proxy {

/// How our times relate to UTC.
struct UtcOffset {
  /// Unix time minus our time.
  Duration offset{};
  /// Nothing if only this computer's clock says so.
  std::optional<Duration> uncertainty;
};

/// Its times must be within 68 years of Unix time, since NTP's seconds wrap.
class NtpClient final : public Node {
 public:
  static constexpr std::uint16_t default_port = 123;

  /// The seed should be one that a stranger cannot guess, since answers are known by a number made from it.
  /// The server's addresses are asked in turn, until one answers.
  NtpClient(std::vector<Endpoint> addresses, std::uint64_t seed)
      : addresses_(std::move(addresses)), server_(addresses_.at(0)), random_(seed) {}

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override { return ask_at_; }

  /// Nothing before the first answers, or once the last is old.
  std::optional<UtcOffset> utc(Time now) const;
  /// Why there is none, in words for the pilot; empty while an answer may yet come.
  std::string trouble(Time now) const;
  const Endpoint& server() const { return server_; }

 private:
  std::vector<Endpoint> addresses_;
  Endpoint server_;
  Random random_;
  motion::ClockEstimator clock_;
  Time ask_at_{};
  Time asked_at_{};
  std::optional<std::uint64_t> question_;
  int questions_ = 0;
  int answers_ = 0;
  Time answered_at_{};
  Duration server_uncertainty_{};
  std::string refusal_;
};

}  // namespace flockwire::proxy
