#include "protocols/flightgear/gateway/airfield.hpp"
#include "protocols/flightgear/gateway/tracker_session.hpp"

namespace flockwire::server::fg {
namespace {

/// Writes `|` for the zero byte that ends each message.
class Tracker : public testing::Test {
 protected:
  std::string at(Duration time, std::string input = "") {
    std::replace(input.begin(), input.end(), '|', '\0');
    EXPECT_TRUE(input.empty() || session.receive(input, Time{time}));
    EXPECT_TRUE(session.advance(Time{time}));
    std::string output = session.take_output();
    std::replace(output.begin(), output.end(), '\0', '|');
    return output;
  }

  TrackerSession session;
};

TEST_F(Tracker, HoldsReportsUntilIdentifiedAndRepeatsThoseNotAcknowledged) {
  session.report("one");
  session.report("two");
  session.connect("hello", Time{});
  EXPECT_EQ(at(1s), "|");
  EXPECT_EQ(at(2s), "hello|");
  EXPECT_EQ(at(3s, "IDENTI"), "");
  EXPECT_EQ(at(3s, "FIED you|"), "one|two|");
  EXPECT_EQ(at(4s, "OK|"), "");
  session.connect("hello", Time{10s});
  EXPECT_EQ(at(12s), "|hello|");
  EXPECT_EQ(at(13s, "IDENTIFIED|"), "two|");
  EXPECT_EQ(at(14s, "OK|OK|"), "");
  EXPECT_EQ(session.acknowledged(), 2U);
}

TEST_F(Tracker, KeepsAtMost25Outstanding) {
  session.connect("", Time{});
  at(2s);
  for (int i = 0; i < 40; ++i) session.report("r");
  EXPECT_EQ(at(3s, "IDENTIFIED|").size(), 50U);
  EXPECT_EQ(at(3s, "OK|OK|"), "r|r|");
}

TEST_F(Tracker, PingsAnswersAndGivesUp) {
  session.connect("", Time{});
  at(2s);
  EXPECT_EQ(at(5s, "IDENTIFIED|PING|ERROR bad|what|"), "PONG|ERROR Unrecognized message \"what\"|");
  EXPECT_THAT(session.take_complaints(), ElementsAre("ERROR bad"));
  EXPECT_EQ(at(59s), "");
  EXPECT_EQ(at(60s), "PING|");
  EXPECT_FALSE(session.advance(Time{226s}));
  EXPECT_FALSE(session.receive(std::string(5000, 'x'), Time{227s}));
}

TEST_F(Tracker, BoundsItsBacklog) {
  for (int i = 0; i < 20; ++i) session.report(std::string(1 << 20, static_cast<char>('a' + i)));
  EXPECT_EQ(session.given_up(), 4U);
  EXPECT_EQ(session.backlog().front()[0], 'e');
}

}  // namespace
}  // namespace flockwire::server::fg
