#include "base/core/text.hpp"
#include "protocols/native/loss_detector.hpp"
#include "protocols/native/parts.hpp"
#include "protocols/native/raw_peer.hpp"
#include "protocols/native/tick_frames.hpp"
#include "support/files.hpp"

namespace flockwire::native {
namespace {

/// The hex after `name =` in the wire's specification, with its indented continuation lines.
std::string documented(const std::string& name) {
  static const std::string page = test::read_file(FLOCKWIRE_SOURCE_DIR "/docs/native-wire.md");
  std::size_t at = page.find("\n" + name + " =");
  if (at == std::string::npos) return "(absent)";
  std::string hex;
  for (at += name.size() + 3; page.at(at) != '\n' || page.at(at + 1) == ' '; ++at) {
    if (page[at] != ' ' && page[at] != '\n') hex += page[at];
  }
  return hex;
}

KeyPair key_of(std::uint8_t byte) {
  Key secret{};
  secret.fill(byte);
  return KeyPair::from_secret(secret);
}

TEST(Vectors, OfTheHandshakeAreAsDocumented) {
  const ClientOptions options{.name = "ada", .secret = "sesame", .any_template = true};
  ClientHandshake client(options, key_of(1), key_of(2));
  EXPECT_EQ(to_hex(client.request()), documented("hello"));

  Noise server = start_noise(Noise::Role::responder, key_of(3), key_of(4), "sesame");
  const Envelope hello = open_envelope(client.request()).value();
  ASSERT_TRUE(server.read(hello.body.subspan(sizeof(Cookie), first_message_bytes)));
  const Welcome terms{0x01020304, {.needs_secret = true, .on_globe = true, .max_message_bytes = 1 << 20}};
  const Bytes welcome =
      make_datagram(DatagramKind::welcome, hello.token, {server.write(encode_fields<Welcome>(terms)).value()});
  EXPECT_EQ(to_hex(welcome), documented("welcome"));

  ASSERT_TRUE(client.receive(open_envelope(welcome).value()));
  EXPECT_EQ(to_hex(client.request()), documented("confirm"));

  Outbox outbox(100);
  outbox.push_reliable(0, Bytes{0, 'h', 'i'});
  std::vector<ChunkId> carried;
  const Bytes text = make_bytes(100, [&](wire::ByteWriter& out) {
    Acks{}.write(out);
    outbox.write(out, {}, carried);
  });
  EXPECT_EQ(to_hex(test::seal_packet(client.keys().sending, terms.connection, 0, text)), documented("packet"));
}

TEST(Vectors, OfSnapshotsAreAsDocumented) {
  const std::array<Motion, 3> motions{
      {{1'000'000, {637813700, 0, -500}, {0, 5000, 0}, {0, 0, 1697}, {0, 0, 60}},
       {1'100'000, {637813695, 1000, -500}, {-50, 5000, 0}, {0, 0, 1709}, {0, 0, 60}},
       {1'200'000, {637813680, 2001, -500}, {-100, 4999, 2}, {1, 0, 1721}, {3, 0, 61}}}};
  const auto source = std::make_shared<Source>(Source{.id = EntityId{1}});
  source->assign(description_part, encode_fields<Description>({.identity = {"N1"}}), 1);
  SnapshotSender sender;
  sender.configure(std::nullopt, 1);
  sender.add(source, 1);
  for (Round round = 1; round <= 4; ++round) {
    std::array<std::uint8_t, 9> controls{};
    if (round <= 3) source->move(motions.at(static_cast<std::size_t>(round - 1)), round);
    if (round == 3) source->assign(controls_part, encode_controls({.gear = 1}, controls), round);
    source->removed = round == 4;
    sender.begin_round(round, 1000);
    CarriedRecords carried;
    EXPECT_EQ(to_hex(make_bytes(200, [&](wire::ByteWriter& out) { sender.write(out, carried); })),
              documented("snapshot" + std::to_string(round)));
    sender.on_acked(carried);
  }
}

TEST(Vectors, OfTheExtensionsAreAsDocumented) {
  const auto view_at = [](std::int64_t stamp_us) { return View{{}, from_stamp_us(stamp_us), 40, 2}; };
  const InputsFrame inputs{100, 90, {{{0, 'a'}, view_at(1'500'000)}, {{0, 'a'}, view_at(1'516'667)}}};
  EXPECT_EQ(to_hex(inputs.encode()), documented("inputs"));
  const ReportFrame report{99, 101, InputTiming{100, from_stamp_us(4000)}, EntityId{1}, {{2, 0, 0}}, {}, Bytes{0, 'p'}};
  EXPECT_EQ(to_hex(report.encode()), documented("report"));

  const auto source = std::make_shared<Source>(Source{.removed = true, .ended = true, .id = EntityId{2}});
  source->assign(description_part, encode_fields<Description>({.marks = {.teleported_us = 1'000'000}}), 5);
  source->move({1'000'000, {100, 0, 0}}, 5);
  SnapshotSender sender;
  sender.configure(std::nullopt, 1);
  sender.extend();
  sender.add(source, 5);
  sender.begin_round(5, 1000);
  CarriedRecords carried;
  EXPECT_EQ(to_hex(make_bytes(200, [&](wire::ByteWriter& out) { sender.write(out, carried); })), documented("finish"));
}

}  // namespace
}  // namespace flockwire::native
