// The answers here are written from RFC 4330. ntp_test.py asks a real server.
#include "tools/proxy/ntp_client.hpp"

#include <flockwire/io/virtual_network.hpp>
#include <flockwire/wire/bytes.hpp>

#include <gmock/gmock.h>

namespace flockwire::proxy {
namespace {

using namespace std::chrono_literals;

class Ntp : public testing::Test, public Node {
 protected:
  /// Shortly before NTP's seconds wrap, in 2036.
  static constexpr Time begun{2'085'978'496s - 100s};
  static constexpr Endpoint time_server_at{Address::v4({192, 0, 2, 9}), 123};

  Ntp() {
    network.attach(time_server_at, *this);
    network.attach({Address::loopback(), 9}, client);
  }

  /// Our clock starts 300 ms slow, and loses 50 ppm.
  static Duration true_offset(Time now) { return 300ms + (now - begun) / 20'000; }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override {
    ++questions;
    Bytes answer(48);
    answer[0] = 0x24;
    answer[1] = refusal.empty() ? 2 : 0;
    std::ranges::copy(refusal, &answer[12]);
    if (echoes) std::ranges::copy(datagram.subspan(40), &answer[24]);
    const auto unix_ns = static_cast<std::uint64_t>((now.time_since_epoch() + true_offset(now)).count());
    const std::uint64_t stamp =
        (unix_ns / 1'000'000'000 + 2'208'988'800) << 32 | (unix_ns % 1'000'000'000 << 32) / 1'000'000'000;
    for (const std::size_t at : {32U, 40U}) wire::store<std::uint64_t, std::endian::big>(&answer[at], stamp);
    out.send(from, answer);
  }
  void advance(Time /*now*/, DatagramSink& /*out*/) override {}
  Time next_deadline() const override { return never; }

  io::VirtualNetwork network{{.delay = 15ms, .jitter = 2ms}, 1, begun};
  NtpClient client{{time_server_at}, 1};
  int questions = 0;
  bool echoes = true;
  std::string refusal;
};

TEST_F(Ntp, FollowsADriftingClockForAnHourWithOneQuestionAMinute) {
  for (int check = 0; check < 120; ++check) {
    network.run_for(30s);
    const UtcOffset utc = client.utc(network.now()).value();
    ASSERT_NEAR(to_seconds(utc.offset), to_seconds(true_offset(network.now())), 0.005) << check;
    ASSERT_LT(utc.uncertainty, 10ms);
  }
  EXPECT_LE(questions, 8 + 60);
}

TEST_F(Ntp, IgnoresAnswersToQuestionsThatItDidNotAsk) {
  echoes = false;
  network.run_for(20s);
  EXPECT_FALSE(client.utc(network.now()));
  EXPECT_EQ(client.trouble(network.now()), "it does not answer");
}

TEST_F(Ntp, StopsAskingWhenItIsToldTo) {
  refusal = "DENY";
  network.run_for(1h);
  EXPECT_EQ(questions, 1);
  EXPECT_THAT(client.trouble(network.now()), testing::HasSubstr("DENY"));
}

TEST_F(Ntp, AsksEachAddressInTurnAndStaysWithTheOneThatAnswers) {
  NtpClient second({{Address::v4({192, 0, 2, 8}), 123}, time_server_at}, 2);
  network.attach({Address::loopback(), 10}, second);
  network.run_for(20s);
  EXPECT_TRUE(second.utc(network.now()));
  EXPECT_EQ(second.server(), time_server_at);
}

}  // namespace
}  // namespace flockwire::proxy
