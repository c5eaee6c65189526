#pragma once

#include <flockwire/core/node.hpp>
#include <flockwire/flightgear/message.hpp>
#include <flockwire/motion/tracker.hpp>

#include <functional>
#include <memory>

namespace flockwire::flightgear {

struct ClientOptions {
  Endpoint server;
  Callsign callsign;
  ModelPath model = "Aircraft/c172p/Models/c172p.xml";
  std::uint16_t range_nm = 100;
  Duration interval = std::chrono::milliseconds{100};
  PropertyVersion version = PropertyVersion::v2;
  /// How far ahead of the fastest-arriving messages to show others. The one-way delay gives the present.
  Duration lead{};
  /// Aircraft beyond this many are ignored.
  std::size_t max_others = 4096;
};

struct OtherAircraft {
  std::string callsign;
  std::string model;
  motion::Shown shown;
};

/// One pilot on a multiplayer server. It listens only to that server.
class Client final : public Node {
 public:
  /// Asked for the aircraft's state, in ECEF, as each message is sent.
  using Flight = std::function<Kinematics(Time now)>;
  using ChatHandler = std::function<void(std::string_view callsign, std::string_view text)>;

  Client(const ClientOptions& options, Flight flight);
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client() override;

  /// Sent in every message from now on. Fails, and changes nothing, if the value is wrong or would not fit.
  Result<> set_property(PropertyId id, Value value);
  Result<> set_property(std::string_view path, Value value);
  /// Chat is a property, which this clears again after ten seconds.
  Result<> say(std::string text, Time now);
  /// Called once for each new line.
  void on_chat(ChatHandler handler);

  /// Everyone heard in the last ten seconds, where they should be drawn now, by callsign.
  std::vector<OtherAircraft> others(Time now);
  /// The properties in that aircraft's latest message; none if the callsign is unknown.
  PropertyValues properties_of(std::string_view callsign) const;

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::flightgear
