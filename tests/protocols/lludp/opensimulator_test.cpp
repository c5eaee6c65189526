// A client against a model of OpenSimulator's habits, which were read in its source.

#include "protocols/lludp/hosts.hpp"

namespace flockwire::lludp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// It acknowledges everything, even wrong credentials, and ignores CloseCircuit.
struct ModelSimulator final : Node {
  void receive(const Endpoint& /*from*/, ByteView datagram, Time /*now*/, DatagramSink& /*out*/) override {
    const Packet packet = *reader.read(datagram);
    const std::string_view name = builtin_template().find_wire_id(packet.wire_id)->name;
    if (name == "UseCircuitCode" || (accepts && packet.reliable)) queue(builtin::PacketAck{{{packet.sequence}}});
    if (!accepts) return;
    if (name == "UseCircuitCode") queue(builtin::RegionHandshake{});
    if (name == "StartPingCheck") queue(builtin::CompletePingCheck{});
    if (name == "CompleteAgentMovement") {
      has_avatar = true;
      if (completes_movement) queue(builtin::AgentMovementComplete{});
      queue(update_of(login.agent_id));
    }
    if (name == "LogoutRequest") {
      has_avatar = false;
      queue(builtin::LogoutReply{});
    }
  }

  void advance(Time /*now*/, DatagramSink& out) override {
    for (const Bytes& datagram : std::exchange(waiting, {})) out.send(client_at, datagram);
  }
  Time next_deadline() const override { return waiting.empty() ? never : Time::min(); }

  template <class Message>
  void queue(const Message& message) {
    std::array<std::uint8_t, max_send_body_bytes> body{};
    queue(Message::description.wire_id, ByteView(body).first(*schema::encode(message, body)));
  }

  void queue(std::uint32_t wire_id, ByteView body) {
    Bytes datagram(max_send_bytes);
    datagram.resize(*write_packet({.sequence = ++sequence, .wire_id = wire_id, .body = body}, datagram));
    waiting.push_back(datagram);
  }

  static builtin::ObjectUpdate update_of(const schema::Uuid& id) {
    builtin::ObjectUpdate update;
    update.object_data.emplace_back().full_id = id;
    return update;
  }

  bool accepts = true;
  bool completes_movement = true;
  bool has_avatar = false;
  PacketReader reader;
  std::uint32_t sequence = 0;
  std::vector<Bytes> waiting;
};

struct Visit {
  explicit Visit(const io::LinkProfile& link = {.delay = 50ms}, Goal goal = Goal::region) : network(link) {
    network.attach(server_at, simulator);
    network.attach(client_at, *client.host);
    EXPECT_TRUE(client.host->connect(server_at, login, network.now(), goal));
  }

  io::VirtualNetwork network;
  ModelSimulator simulator;
  Party client;
};

TEST(OpenSimulator, AClientThatClosesTakesItsAvatarAlong) {
  for (const double loss : {0.0, 0.3}) {
    Visit visit;
    visit.network.run_for(1s);
    ASSERT_TRUE(visit.simulator.has_avatar);
    visit.network.set_profile({.delay = 50ms, .loss = loss});
    visit.client.host->close(server_at);
    visit.network.run_for(loss == 0 ? 200ms : 10s);
    EXPECT_FALSE(visit.simulator.has_avatar);
    EXPECT_THAT(visit.client.closed, ElementsAre(CloseReason::closed));
  }
}

TEST(OpenSimulator, SoDoesOneThatGivesUp) {
  Visit visit;
  visit.simulator.completes_movement = false;
  visit.network.run_for(59s);
  ASSERT_TRUE(visit.simulator.has_avatar);
  visit.network.run_for(2s);
  EXPECT_THAT(visit.client.closed, ElementsAre(CloseReason::no_movement_complete));
  EXPECT_FALSE(visit.simulator.has_avatar);
}

TEST(OpenSimulator, AnAgentThatStaysInAnotherRegionIsNotLoggedOut) {
  Visit visit;
  ModelSimulator next;
  const Endpoint next_at{server_at.address, 13001};
  visit.network.attach(next_at, next);
  ASSERT_TRUE(visit.client.host->connect(next_at, login, visit.network.now()));
  visit.network.run_for(1s);
  visit.client.host->close(server_at);
  visit.network.run_for(1s);
  EXPECT_THAT(visit.client.closed, ElementsAre(CloseReason::closed));
  EXPECT_TRUE(visit.simulator.has_avatar && next.has_avatar);
  visit.client.host->close(next_at);
  visit.network.run_for(1s);
  EXPECT_FALSE(next.has_avatar);
}

TEST(OpenSimulator, ARefusalIsReportedWithItsLikelyCause) {
  for (const Goal goal : {Goal::region, Goal::circuit}) {
    Visit visit({.delay = 50ms}, goal);
    visit.simulator.accepts = false;
    visit.network.run_for(61s);
    EXPECT_THAT(to_string(visit.client.closed.at(0)), HasSubstr("probably refused the circuit code"));
  }
}

TEST(OpenSimulator, AnEmptyRegionIsReportedOnceWithItsLikelyCause) {
  const auto warnings_after = [](const auto& send) {
    Visit visit;
    visit.network.run_for(5s);
    send(visit.simulator);
    visit.network.run_for(30s);
    EXPECT_THAT(visit.client.closed, IsEmpty());
    return visit.client.warnings;
  };
  constexpr std::uint32_t layer_data = 11;
  const Bytes wind{'7', 0, 0};
  const Bytes land{'L', 0, 0};
  EXPECT_THAT(warnings_after([&](ModelSimulator& s) { s.queue(layer_data, wind); }),
              ElementsAre(HasSubstr("seed capability")));
  EXPECT_THAT(warnings_after([&](ModelSimulator& s) { s.queue(layer_data, land); }), IsEmpty());
  EXPECT_THAT(warnings_after([](ModelSimulator& s) { s.queue(ModelSimulator::update_of({{9}})); }), IsEmpty());
}

}  // namespace
}  // namespace flockwire::lludp
