#include "support/captures.hpp"
#include "base/core/text.hpp"
#include "protocols/raknet/control.hpp"
#include "protocols/raknet/offline.hpp"
#include "protocols/raknet/receiver.hpp"
#include "protocols/raknet/session.hpp"
#include "support/files.hpp"
#include "tools/capture/frame_builder.hpp"

#include <nlohmann/json.hpp>

namespace flockwire::raknet {
namespace {

using Listed = std::vector<std::pair<std::string, std::size_t>>;

/// What one side of a session between two real RakNet peers received, and what it delivered.
struct CapturedSide {
  CapturedSide(const std::string& stem, bool server) : is_server(server) {
    const auto facts = nlohmann::json::parse(test::read_file(stem + ".json"));
    password = facts["server"]["password"];
    for (auto& datagram : test::read_capture(stem + ".pcap")) {
      if ((datagram.to.port == facts["server"]["port"]) == server) received.push_back(std::move(datagram));
    }
    for (const auto& entry : facts["delivered"]) {
      if (entry["to"] != (server ? "server" : "client")) continue;
      delivered.emplace_back(entry[entry.contains("correct_hex") ? "correct_hex" : "hex"], entry["bits"]);
      differentials.push_back(entry.value("clock_differential", std::int64_t{0}));
    }
  }

  bool is_server;
  std::string password;
  std::vector<test::Captured> received;
  Listed delivered;
  std::vector<std::int64_t> differentials;
};

void replay_into_receiver(const CapturedSide& side) {
  struct Shifter final : DeliverySink {
    explicit Shifter(const CapturedSide& captured) : side(captured) {}
    void deliver(const Delivery& delivery) override {
      if (Id{delivery.data.bytes[0]} < Id::timestamp) return;
      Bytes bytes(delivery.data.bytes.begin(), delivery.data.bytes.end());
      if (const auto stamp = split_timestamp(delivery.data).stamp_ms) {
        const auto differential = static_cast<std::uint64_t>(side.differentials.at(got.size()));
        wire::store<std::uint64_t, std::endian::big>(&bytes[1], *stamp - differential);
      }
      got.emplace_back(to_hex(bytes), delivery.data.size_bits);
    }
    const CapturedSide& side;
    Listed got;
  } sink(side);
  Receiver receiver({1 << 20, 1 << 22});
  for (const auto& datagram : side.received) {
    if (kind_of(datagram.bytes) != DatagramKind::data) continue;
    EXPECT_LE(receiver.receive(datagram.bytes, datagram.time, sink), ReceiveStatus::duplicate);
  }
  EXPECT_EQ(sink.got, side.delivered);
}

/// The whole Peer takes that side's place. The pongs do not answer its pings, so its shift is not compared.
void replay_into_peer(const CapturedSide& side) {
  Party party({.max_clients = 1, .password = side.password, .cookies = CookiePolicy::never});
  Outbox out;
  if (!side.is_server) {
    EXPECT_TRUE(party.peer.connect(side.received.at(0).from, side.password));
  }
  for (const auto& datagram : side.received) {
    party.peer.advance(datagram.time, out);
    party.peer.receive(datagram.from, datagram.bytes, datagram.time, out);
  }
  party.peer.advance(side.received.back().time + 1min, out);
  Listed expected = side.delivered;
  for (auto& [hex, bits] : expected) {
    if (!hex.starts_with("1b")) continue;
    hex.erase(0, 2 * timestamp_prefix_bytes);
    bits -= 8 * timestamp_prefix_bytes;
  }
  Listed got;
  for (const auto& message : party.heard) got.emplace_back(to_hex(message.bytes), message.size_bits);
  EXPECT_EQ(got, expected);
  EXPECT_EQ(party.peer.counters().malformed_datagrams, 0U);
}

int replay_folder(const std::string& folder) {
  int captures = 0;
  for (std::filesystem::path path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() != ".pcap") continue;
    ++captures;
    for (const bool server : {false, true}) {
      SCOPED_TRACE(path.stem().string() + (server ? " at the server" : " at the client"));
      const CapturedSide side(std::filesystem::path(path).replace_extension().string(), server);
      replay_into_receiver(side);
      replay_into_peer(side);
    }
  }
  return captures;
}

TEST(Captures, ReplayToTheirDeliveredLists) {
  EXPECT_EQ(replay_folder(test::data_path("raknet")), 6);
}

TEST(Captures, AllReplayToTheirDeliveredLists) {
  SKIP_WITHOUT_SHARED();
  EXPECT_EQ(replay_folder(test::shared_path("raknet/captures")), 11);
}

TEST(Captures, TheNineBitRefusalOfAStockServerIsUnderstood) {
  const CapturedSide side(test::data_path("raknet/wrong_password"), false);
  Party client;
  Outbox out;
  ASSERT_TRUE(client.peer.connect(side.received.at(0).from, "barley"));
  for (const auto& datagram : side.received) client.peer.receive(datagram.from, datagram.bytes, datagram.time, out);
  EXPECT_THAT(client.ends, testing::ElementsAre(DisconnectReason::wrong_password));
}

TEST(Captures, WeWriteOfflineMessagesAsTheRealLibraryDoes) {
  int compared = 0;
  for (const auto& datagram : test::read_capture(test::data_path("raknet/handshake.pcap"))) {
    const auto message = read_offline(datagram.bytes);
    if (!message) continue;
    DatagramBuffer buffer;

    EXPECT_EQ(to_hex(write_offline(*message, buffer)), to_hex(datagram.bytes));
    ++compared;
  }
  EXPECT_EQ(compared, 6);
}

/// The summary line of each packet that matches `filter`.
std::vector<std::string> tshark(const test::TempDir& folder, const std::string& capture, const std::string& filter) {
  const std::string command = "tshark -n -r '" + capture + "' -Y '" + filter + "' -T fields -e _ws.col.Info >'" +
                              folder.path("out") + "' 2>/dev/null";
  EXPECT_EQ(std::system(command.c_str()), 0) << command;
  std::istringstream text(test::read_file(folder.path("out")));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

TEST(Wireshark, ReadsOurTrafficWithoutComplaint) {
  if (std::system("tshark --version >/dev/null 2>&1") != 0) GTEST_SKIP() << "tshark is not installed";
  // With a password, because Wireshark 4.0 takes any request without one for malformed, the real library's too.
  Session session({.link = {.delay = 20ms, .loss = 0.05}, .server = {.max_clients = 1, .password = "sesame"}});
  Bytes file;
  capture::append_file_header(file);
  std::size_t packets = 0;
  session.network.set_tap([&](Time time, const Endpoint& from, const Endpoint& to, ByteView bytes) {
    capture::append_record(file, {++packets, time, from, to, bytes});
  });
  ASSERT_TRUE(session.connect("sesame"));
  for (std::uint32_t i = 0; i < 50; ++i) {
    session.client.send(numbered(i, i % 7 == 0 ? 4000 : 30), {.reliability = static_cast<Reliability>(i % 5)});
    EXPECT_TRUE(session.server.peer.broadcast(RawMessage{numbered(i), session.network.now()}));
    session.network.run_for(30ms);
  }
  session.client.peer.disconnect_all();
  session.network.run_for(3s);

  const test::TempDir folder;
  const std::string capture = folder.write("ours.pcap", text_of(file));
  // It knows no application ids, nor the goodbye, in the real library's traffic either.
  EXPECT_THAT(
      tshark(folder, capture, R"(!raknet || _ws.malformed || _ws.expert.message !== "RakNet unknown message ID")"),
      testing::IsEmpty());
  const auto lines = tshark(folder, capture, "raknet");
  EXPECT_EQ(lines.size(), packets);
  for (const char* step : {"Open Connection Request 2", "Connection Request Accepted", "New Incoming Connection",
                           "Connected Pong", "NAK", "Reassembled", "ID: 0x15"}) {
    EXPECT_THAT(lines, testing::Contains(testing::HasSubstr(step)));
  }
}

}  // namespace
}  // namespace flockwire::raknet
