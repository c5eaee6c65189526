#pragma once

// Joins two nodes in virtual time without the `io` layer, so that each program needs only its own.

#include <flockwire/core/node.hpp>

#include <utility>
#include <vector>

class Pair {
 public:
  static constexpr flockwire::Endpoint first_at{flockwire::Address::v4({192, 0, 2, 1}), 1001};
  static constexpr flockwire::Endpoint second_at{flockwire::Address::v4({192, 0, 2, 2}), 1002};

  Pair(flockwire::Node& first, flockwire::Node& second) : first_(first), second_(second) {}

  void run_for(flockwire::Duration span) {
    for (const flockwire::Time end = now + span; now < end; now += std::chrono::milliseconds{5}) {
      step(first_, second_at, to_first_, to_second_);
      step(second_, first_at, to_second_, to_first_);
    }
  }

  flockwire::Time now{std::chrono::seconds{100}};

 private:
  struct Queue final : flockwire::DatagramSink {
    void send(const flockwire::Endpoint&, flockwire::ByteView datagram) override {
      datagrams.emplace_back(datagram.begin(), datagram.end());
    }
    std::vector<flockwire::Bytes> datagrams;
  };

  void step(flockwire::Node& node, const flockwire::Endpoint& from, Queue& in, Queue& out) const {
    for (const flockwire::Bytes& datagram : std::exchange(in.datagrams, {})) node.receive(from, datagram, now, out);
    node.advance(now, out);
  }

  flockwire::Node& first_;
  flockwire::Node& second_;
  Queue to_first_;
  Queue to_second_;
};
