// Our receiver on the stock sender's traffic, against the path that the sender was given.

#include "base/core/random.hpp"
#include "base/core/text.hpp"
#include "protocols/xpmp2/lan.hpp"
#include "support/captures.hpp"
#include "support/files.hpp"

namespace flockwire::xpmp2 {
namespace {

/// By sender and its id for the aircraft; then by time.
using Paths = std::map<std::pair<Address, AircraftId>, std::map<Time, Vec3>>;

void read_paths(const std::string& name, const Address& sender, Paths& paths) {
  const std::string text = test::read_file(test::data_path("xpmp2/" + name + ".truth.csv"));
  for (const std::string_view line : split(text, '\n')) {
    std::vector<double> cells;
    for (const std::string_view cell : split(line, ',')) cells.push_back(parse_number<double>(cell).value_or(0));
    if (cells.size() < 5 || cells[0] == 0) continue;
    paths[{sender, static_cast<AircraftId>(cells[1])}][Time{from_seconds(cells[0])}] =
        geo::to_ecef({cells[2], cells[3], cells[4] * geo::metres_per_foot});
  }
}

struct Impairment {
  double loss = 0;
  /// The mean of an exponential delay.
  double jitter_s = 0;
  double duplication = 0;
  /// How often nothing gets through for 0.3 s, and then all at once.
  double stalls_per_s = 0;
};

std::multimap<Time, const test::Captured*> impair(const std::vector<test::Captured>& capture,
                                                  const Impairment& impairment, Random& random) {
  std::multimap<Time, const test::Captured*> arrivals;
  Time before = capture.front().time;
  Time blocked_until{};
  for (const test::Captured& datagram : capture) {
    const double pause_s = to_seconds(datagram.time - std::exchange(before, datagram.time));
    if (random.chance(impairment.stalls_per_s * pause_s)) blocked_until = datagram.time + 300ms;
    if (random.chance(impairment.loss)) continue;
    const Time arrival = std::max(blocked_until, datagram.time + from_seconds(random.exponential(impairment.jitter_s)));
    arrivals.emplace(arrival, &datagram);
    if (random.chance(impairment.duplication)) arrivals.emplace(arrival + 2ms, &datagram);
  }
  return arrivals;
}

/// The mean distance from the truth of what is drawn at 20 frames a second, over the moving aircraft.
double mean_error_m(const std::string& name, const Impairment& impairment, int runs) {
  Paths paths;
  read_paths(name == "basic" ? name : name + ".A", host(10).address, paths);
  if (name != "basic") read_paths(name + ".B", host(11).address, paths);
  const auto capture = test::read_capture(test::data_path("xpmp2/" + name + ".pcap"));
  double sum_m = 0;
  double count = 0;
  Random random(1);
  for (int run = 0; run < runs; ++run) {
    Receiver receiver;
    Discard nowhere;
    Time frame = capture.front().time;
    const auto score = [&](const ShownAircraft& shown) {
      const auto& path = paths.at({shown.aircraft->sender->address, shown.aircraft->reported.id});
      const auto after = path.upper_bound(frame);
      if (after == path.end() || glm::distance(path.begin()->second, std::next(path.begin())->second) < 0.1) return;
      const auto before = std::prev(after);
      const double share = to_seconds(frame - before->first) / to_seconds(after->first - before->first);
      sum_m += glm::distance(shown.motion.state.position_m, before->second + (after->second - before->second) * share);
      ++count;
    };
    for (const auto& [arrival, datagram] : impair(capture, impairment, random)) {
      for (; frame < arrival; frame += 50ms) receiver.show(frame, score);
      receiver.receive(datagram->from, datagram->bytes, arrival, nowhere);
      receiver.advance(arrival, nowhere);
    }
  }
  EXPECT_GT(count / runs, 1000);
  testing::Test::RecordProperty(name + "_mean_error_m", std::to_string(sum_m / count));
  return sum_m / count;
}

TEST(Accuracy, WithoutLoss) {
  EXPECT_LT(mean_error_m("basic", {}, 1), 0.1);
  EXPECT_LT(mean_error_m("two_senders", {}, 1), 0.1);
}

TEST(Accuracy, AtFivePercentLoss) {
  EXPECT_LT(mean_error_m("basic", {.loss = 0.05}, 10), 0.15);
  EXPECT_LT(mean_error_m("two_senders", {.loss = 0.05}, 10), 0.15);
}

TEST(Accuracy, AtFivePercentLossWithJitter) {
  EXPECT_LT(mean_error_m("basic", {.loss = 0.05, .jitter_s = 0.005}, 10), 0.5);
  EXPECT_LT(mean_error_m("two_senders", {.loss = 0.05, .jitter_s = 0.005}, 10), 0.5);
}

TEST(Accuracy, DuplicatesAreNotFlownTwice) {
  EXPECT_LT(mean_error_m("basic", {.duplication = 0.5}, 2), 0.1);
}

TEST(Accuracy, ADelayIsNotTakenForLossForLong) {
  EXPECT_LT(mean_error_m("basic", {.stalls_per_s = 0.2}, 5), 0.5);
}

}  // namespace
}  // namespace flockwire::xpmp2
