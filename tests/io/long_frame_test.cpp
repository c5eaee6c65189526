#include <flockwire/io/node_runner.hpp>

#include <gtest/gtest.h>

namespace flockwire::io {
namespace {

/// Notes how many datagrams it had when it was first advanced.
struct CountingNode final : Node {
  void receive(const Endpoint& /*from*/, ByteView datagram, Time /*now*/, DatagramSink& /*out*/) override {
    EXPECT_EQ(datagram[0], received++);
  }
  void advance(Time /*now*/, DatagramSink& /*out*/) override { at_first_advance = at_first_advance.value_or(received); }
  Time next_deadline() const override { return never; }

  int received = 0;
  std::optional<int> at_first_advance;
};

TEST(NodeRunner, ReadsAllThatWaitsBeforeItAdvancesAfterALongFrame) {
  // More than one batch.
  constexpr std::uint8_t count = 150;
  for (const bool portable : {false, true}) {
    for (const bool starts_with_advance : {false, true}) {
      EventLoop loop;
      const auto socket = *UdpSocket::open(loop, {.bind = {Address::loopback(), 0}, .portable = portable});
      CountingNode node;
      NodeRunner runner(loop, *socket, node);

      EventLoop other_loop;
      const auto other = *UdpSocket::open(other_loop, {.bind = {Address::loopback(), 0}});
      for (std::uint8_t i = 0; i < count; ++i) other->send(socket->local(), std::array{i});
      other_loop.run(now() + std::chrono::milliseconds{260});

      if (starts_with_advance) runner.advance_now();
      loop.run(now());
      EXPECT_EQ(node.at_first_advance, count);
    }
  }
}

}  // namespace
}  // namespace flockwire::io
