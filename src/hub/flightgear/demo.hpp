#pragma once

#include <flockwire/flightgear/client.hpp>

#include <vector>

namespace flockwire::hub::fg {

inline constexpr int demo_aircraft = 4;

/// Where DEMO1 to DEMO4 (`index` 0 to 3) are: a finger four that flies a figure of eight every four minutes.
/// The rates are those of the path, so it serves as the truth to measure a prediction against.
Kinematics demo_flight(int index, Time time);

/// Where the formation is and how to join it, in sentences.
std::vector<std::string> describe_demo(const Endpoint& server);

/// The four as ordinary clients that share a socket.
class Demo final : public Node {
 public:
  explicit Demo(const Endpoint& server);

  /// They fly a fixed path, so they need not listen.
  void receive(const Endpoint& /*from*/, ByteView /*datagram*/, Time /*now*/, DatagramSink& /*out*/) override {}
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override { return clients_.front().next_deadline(); }

 private:
  std::vector<flightgear::Client> clients_;
};

}  // namespace flockwire::hub::fg
