#include "check.h"
#include "pair.hpp"

#include <flockwire/xpmp2/aircraft.hpp>
#include <flockwire/xpmp2/codec.hpp>
#include <flockwire/xpmp2/model_matching.hpp>
#include <flockwire/xpmp2/preferences.hpp>
#include <flockwire/xpmp2/receiver.hpp>
#include <flockwire/xpmp2/sender.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

int main() {
  xpmp2::Sender sender(xpmp2::parse_preferences("").sender_options());
  xpmp2::Receiver receiver;
  receiver.set_model_finder(
      xpmp2::find_among({{"Pack", "A320_DLH", "A320", "DLH"}, {"Pack", "B738_RYR", "B738", "RYR"}}));
  xpmp2::Aircraft aircraft{.id = 0xabcdef,
                           .pose = {.place = {50, 8, 1000}, .angles = {90, 0, 0}},
                           .description = {.type = "B738", .airline = "RYR", .label = "RYR12"}};
  aircraft.animation[xpmp2::Part::gear] = 1;
  CHECK(sender.put(aircraft).ok());
  Pair pair(sender, receiver);
  pair.run_for(5s);

  int shown = 0;
  receiver.show(pair.now, [&](const xpmp2::ShownAircraft& seen) {
    CHECK(seen.aircraft->reported.description.label.view() == "RYR12" && seen.aircraft->model == 1U);
    CHECK(std::abs(seen.pose.place.lat_deg - 50) < 1e-6 && seen.animation[xpmp2::Part::gear] == 1);
    ++shown;
  });
  CHECK(shown == 1 && sender.sending() && receiver.senders().size() == 1 && receiver.counters().invalid == 0);

  Bytes datagram;
  xpmp2::encode({.header = {.type = xpmp2::MessageType::removal}, .removals = {7}}, datagram);
  xpmp2::Message message;
  CHECK(xpmp2::decode(datagram, message).ok() && message.removals.at(0) == 7);
}
