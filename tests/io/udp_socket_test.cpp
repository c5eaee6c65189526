#include <flockwire/io/udp_socket.hpp>

#include <gmock/gmock.h>

namespace flockwire::io {
namespace {

struct SocketCase {
  const char* receiver;
  const char* target;
  bool portable;
  bool offload;
};

void PrintTo(const SocketCase& c, std::ostream* out) {
  *out << c.receiver << " from " << c.target << (c.portable ? " portable" : "") << (c.offload ? " offload" : "");
}

class Sockets : public testing::TestWithParam<SocketCase> {};

TEST_P(Sockets, DeliverEveryDatagramAsItWasSentAndCutThoseTooLong) {
  EventLoop loop;
  const Address target = *Address::parse(GetParam().target);
  const auto receiver = UdpSocket::open(
      loop, {.bind = {*Address::parse(GetParam().receiver), 0}, .max_datagram = 600, .portable = GetParam().portable});
  if (!receiver && !target.is_v4()) GTEST_SKIP() << receiver.error().message;
  const auto sender = UdpSocket::open(
      loop, {.bind = {target, 0}, .segmentation_offload = GetParam().offload, .portable = GetParam().portable});
  std::vector<Bytes> expected;
  for (const std::size_t size : {500U, 500U, 500U, 120U, 500U, 0U, 0U, 40U, 900U})
    expected.emplace_back(size, expected.size());
  expected.resize(80, Bytes(33, 7));
  for (const Bytes& datagram : expected) (*sender)->send({target, (*receiver)->local().port}, datagram);
  expected[8].resize(601);

  std::vector<Bytes> received;
  (*receiver)->on_receive([&](std::span<const Received> batch, Time /*now*/) {
    for (const Received& datagram : batch) {
      EXPECT_EQ(datagram.from, (*sender)->local());
      received.emplace_back(datagram.bytes.begin(), datagram.bytes.end());
    }
    if (received.size() >= expected.size()) loop.stop();
  });
  loop.run(now() + std::chrono::seconds{20});
  EXPECT_EQ(received, expected);
  EXPECT_EQ((*sender)->counters().sent, expected.size());
}

INSTANTIATE_TEST_SUITE_P(Paths, Sockets,
                         testing::Values(SocketCase{"127.0.0.1", "127.0.0.1", false, false},
                                         SocketCase{"127.0.0.1", "127.0.0.1", false, true},
                                         SocketCase{"127.0.0.1", "127.0.0.1", true, true},
                                         SocketCase{"::", "127.0.0.1", false, true},
                                         SocketCase{"::", "127.0.0.1", true, false},
                                         SocketCase{"::1", "::1", false, true}));

TEST(Socket, SaysWhyItCannotListen) {
  EventLoop loop;
  const auto first = UdpSocket::open(loop, {.bind = {Address::loopback(), 0}});
  EXPECT_THAT(UdpSocket::open(loop, {.bind = (*first)->local()}).error().message, testing::HasSubstr("in use"));
}

TEST(Socket, BroadcastsOnlyIfAllowed) {
  EventLoop loop;
  for (const bool allowed : {false, true}) {
    const auto socket = UdpSocket::open(loop, {.bind = {Address::loopback(), 0}, .broadcast = allowed});
    (*socket)->send({Address::v4({127, 255, 255, 255}), (*socket)->local().port}, bytes_of("anyone?"));
    (*socket)->flush();
    EXPECT_EQ((*socket)->counters().send_failures, allowed ? 0 : 1);
  }
}

TEST(Timer, FiresOnceAtItsLatestSettingAndNotAfterItsEnd) {
  EventLoop loop;
  std::string fired;
  Timer cancelled(loop, [&] { fired += "cancelled "; });
  auto destroyed = std::make_unique<Timer>(loop, [&] { fired += "destroyed "; });
  Timer postponed(loop, [&] {
    fired += "postponed";
    loop.stop();
  });
  for (Timer* timer : {&cancelled, destroyed.get(), &postponed}) timer->set(Time::min());
  const Time later = now() + std::chrono::milliseconds{2};
  cancelled.set(never);
  destroyed.reset();
  postponed.set(later);
  loop.run();
  EXPECT_EQ(fired, "postponed");
  EXPECT_GE(now(), later);
}

TEST(Resolve, TakesEveryWayOfWritingAnAddress) {
  EXPECT_EQ(to_string(*resolve(" 127.0.0.1 ", 5000)), "127.0.0.1:5000");
  EXPECT_EQ(to_string(*resolve("::1", 5000)), "[::1]:5000");
  EXPECT_EQ(to_string(*resolve("[::1]:7")), "[::1]:7");
  EXPECT_THAT(resolve("127.0.0.1").error().message, testing::HasSubstr("needs a port"));
  EXPECT_THAT(resolve("127.0.1:5000").error().message, testing::HasSubstr("not an IPv4"));
}

}  // namespace
}  // namespace flockwire::io
