#include <flockwire/raknet/objects.hpp>
#include <flockwire/raknet/templated.hpp>

#include "base/core/text.hpp"
#include "protocols/raknet/session.hpp"

#include <game.hpp>

namespace flockwire::raknet {
namespace {

struct Point {
  float x, y, z;
};

#pragma pack(push, 1)
struct PackedMine {
  static constexpr UserId id = user_id(0);
  Point at;
  NetworkId object;
  PlayerId owner;
};
#pragma pack(pop)

struct StreamedMine {
  static constexpr UserId id = user_id(0);
  std::array<float, 3> at{};
  NetworkId object{};
  PlayerId owner{};

  static void describe(auto& stream, auto& mine) { stream(mine.at, mine.object, mine.owner); }
};

struct Countdown {
  static constexpr UserId id = user_id(1);
  Time ends{};
  int level = 0;
  std::vector<std::string> lines;

  static void describe(auto& stream, auto& countdown) {
    stream(countdown.ends);
    stream.range(countdown.level, 0, 5);
    stream.list(countdown.lines, 100);
  }
};

struct Ready {
  static constexpr UserId id = user_id(121);
};

template <class Field>
struct Holds {
  std::array<Field, 2> nested;
};
struct Gappy {
  std::uint8_t small;
  float large;
};
struct Flags {
  std::uint8_t low : 4, high : 4;
};
struct Vector {
  constexpr Vector() = default;
  float x = 0;
};
struct TrustedVector : Vector {
  constexpr TrustedVector() = default;
};
union Either {
  std::uint64_t number;
  void* pointer;
};
enum Unsized { unsized };
struct Large {
  char text[900];
  Point corners[4][2];
};

}  // namespace

template <>
inline constexpr bool trusted_as_packed<TrustedVector> = true;

namespace {

using detail::packed_fault;
using detail::packed_size;
using detail::PackedFault;

static_assert(packed_size<PackedMine>() == 22 && packed_size<Ready>() == 0 && packed_size<Large>() == 996);
static_assert(packed_fault<Holds<Holds<Point>>>() == PackedFault::none);
static_assert(packed_fault<Holds<std::string>>() == PackedFault::not_trivially_copyable);
static_assert(packed_fault<Gappy>() == PackedFault::padding && packed_fault<Holds<Gappy>>() == PackedFault::padding);
static_assert(packed_fault<Flags>() == PackedFault::padding);
static_assert(packed_fault<Holds<Holds<const char*>>>() == PackedFault::pointer);
static_assert(packed_fault<Holds<int Point::*>>() == PackedFault::pointer);
static_assert(packed_fault<Holds<std::string_view>>() == PackedFault::opaque);
static_assert(packed_fault<Holds<Either>>() == PackedFault::opaque);
static_assert(packed_fault<Holds<Time>>() == PackedFault::opaque);
static_assert(packed_fault<Holds<Vector>>() == PackedFault::opaque);
static_assert(packed_fault<Holds<TrustedVector>>() == PackedFault::none);
static_assert(packed_fault<Holds<bool>>() == PackedFault::invalid_values);
static_assert(packed_fault<Holds<Unsized>>() == PackedFault::invalid_values);

template <int WireId>
concept IsUserId = requires {
  typename std::integral_constant<int, UserId(WireId).value>;
};
static_assert(IsUserId<134> && IsUserId<255> && !IsUserId<133> && !IsUserId<27> && !IsUserId<256>);

template <class T>
std::string encoded(const T& message) {
  Bytes buffer(64);
  BitStreamWriter out(buffer);
  encode(out, message);
  return to_hex(out.written().bytes);
}

// The expected bytes are those that the real library sent in mine.pcap, after the timestamp.
TEST(Messages, HaveTheBytesOfARakNetProgram) {
  EXPECT_EQ(encoded(StreamedMine{{10.5F, -20.25F, 300.125F}, NetworkId{0x0102030405060708}, PlayerId{0}}),
            "8641280000c1a200004396100001020304050607080000");
  EXPECT_EQ(encoded(PackedMine{{1.5F, 2.5F, 3.5F}, NetworkId{42}, PlayerId{0}}),
            "860000c03f00002040000060402a000000000000000000");
}

TEST(Messages, OfTheWrongLengthOrIdAreRefused) {
  for (std::size_t size = 0; size < 30; ++size) {
    const Bytes bytes(size, 134);
    EXPECT_EQ(decode<PackedMine>({bytes}).has_value(), size == 23) << size;
    EXPECT_EQ(decode<StreamedMine>({bytes}).has_value(), size == 23) << size;
  }
  const Bytes other_id(23, 135);
  EXPECT_FALSE(decode<PackedMine>({other_id}));
}

TEST(Messages, ReachTheirTypedHandlersWithTimesInTheReceiversClock) {
  Session session;
  std::vector<Timed<PackedMine>> mines;
  std::vector<Countdown> countdowns;
  int ready = 0;
  session.server.peer.on<Timed<PackedMine>>([&](const auto& mine, const Envelope& envelope) {
    EXPECT_EQ(envelope.player, session.client.other.self);
    mines.push_back(mine);
  });
  session.server.peer.on<Countdown>([&](const Countdown& c, const Envelope&) { countdowns.push_back(c); });
  session.server.peer.on<Ready>([&](const Ready&, const Envelope&) { ++ready; });
  ASSERT_TRUE(session.connect());

  const Time now = session.network.now();
  const Time client_now = now + Session::client_ahead;
  const ConnectionId server = session.client.other.id;
  const std::vector<std::string> long_text(50, std::string(100, 'x'));
  EXPECT_TRUE(session.client.peer.send(server, Timed{client_now, PackedMine{{1, 2, 3}, NetworkId{7}}}));
  EXPECT_TRUE(session.client.peer.send(server, Timed{client_now, Countdown{client_now + 3s, 5, long_text}}));
  EXPECT_TRUE(session.client.peer.send(server, Ready{}));
  session.network.run_for(1s);

  ASSERT_EQ(mines.size(), 1U);
  EXPECT_EQ(NetworkId{mines[0].message.object}, NetworkId{7});
  EXPECT_LE(std::chrono::abs(mines[0].time - now), 1ms);
  ASSERT_EQ(countdowns.size(), 1U);
  EXPECT_LE(std::chrono::abs(countdowns[0].ends - (now + 3s)), 1ms);
  EXPECT_EQ(countdowns[0].lines, long_text);
  EXPECT_EQ(ready, 1);
}

TEST(Messages, MisuseIsReported) {
  Session session({.client = {.max_message_bytes = 100}});
  std::vector<Rejection> rejections;
  Peer& server = session.server.peer;
  server.on<Timed<PackedMine>>([](const auto&, const Envelope&) { ADD_FAILURE(); });
  EXPECT_THROW(server.on<StreamedMine>([](const auto&, const Envelope&) {}), std::logic_error);
  server.on_other({});
  server.on_rejected([&](const Envelope&, Rejection why) { rejections.push_back(why); });
  ASSERT_TRUE(session.connect());

  Peer& client = session.client.peer;
  const ConnectionId to = session.client.other.id;
  EXPECT_EQ(client.send(to, RawMessage{Bytes{0x15}}).error(), SendError::reserved_id);
  EXPECT_EQ(client.send(to, RawMessage{}).error(), SendError::reserved_id);
  EXPECT_EQ(client.send(to, Countdown{}).error(), SendError::unencodable);
  EXPECT_EQ(client.send(to, Timed{Time{}, Countdown{.level = 6}}).error(), SendError::unencodable);
  EXPECT_EQ(client.send(to, RawMessage{numbered(0, 101)}).error(), SendError::too_large);
  EXPECT_EQ(client.send(to, Ready{}, {.channel = 32}).error(), SendError::bad_options);
  EXPECT_EQ(client.send(to, Ready{}, {.reliability = Reliability::reliable_sequenced, .receipt = 1}).error(),
            SendError::bad_options);
  EXPECT_EQ(client.send(ConnectionId{99}, Ready{}).error(), SendError::not_connected);

  EXPECT_TRUE(client.send(to, PackedMine{}));
  session.client.send(numbered(0));
  EXPECT_TRUE(client.send(to, Ready{}));
  session.network.run_for(1s);
  EXPECT_THAT(rejections, testing::ElementsAre(Rejection::no_timestamp, Rejection::malformed, Rejection::no_handler));
  EXPECT_EQ(server.counters().rejected_messages, 3U);
}

TEST(Messages, GeneratedFromATemplateCanBeSent) {
  using Everything = Templated<user_id(5), game::Everything>;
  using Player = Templated<user_id(6), game::Player>;
  Session session;
  std::optional<game::Everything> everything;
  std::optional<game::Player> player;
  session.client.peer.on<Everything>([&](const Everything& message, const Envelope&) { everything = message; });
  session.client.peer.on<Player>([&](const Player& message, const Envelope&) { player = message; });
  ASSERT_TRUE(session.connect());

  Everything sent;
  sent.numbers = {1, 2, 3, 4, -5, -6, -7, -8, 9.5F, 10.5, true};
  sent.shapes[1] = {{1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10}, {0.5F, 0, 0}};
  sent.names.push_back({{{9}}, {{192, 0, 2, 7}}, 80, {1, 2, 3, 4}, "short", std::string(3000, 'l'), "huge"});
  const Time now = session.network.now();
  Player shot;
  shot.state = {42, -4'000'000'000, 90.2, {1.234, -50, 100}, now - 250ms};
  EXPECT_TRUE(session.server.peer.broadcast(sent));
  EXPECT_TRUE(session.server.peer.broadcast(Timed{now, shot}));
  session.network.run_for(1s);

  EXPECT_TRUE(everything == static_cast<const game::Everything&>(sent));
  ASSERT_TRUE(player);
  EXPECT_EQ(player->state.score, -4'000'000'000);
  EXPECT_NEAR(player->state.heading, 90.2, 0.25);
  EXPECT_NEAR(player->state.position.x, 1.234, 0.005);
  EXPECT_LE(std::chrono::abs(player->state.fired_at - (now - 250ms + Session::client_ahead)), 1ms);
}

TEST(Objects, MadeOnDifferentMachinesNeverClash) {
  Objects<int> server;
  for (const PlayerId player : {PlayerId{0}, PlayerId{1}, server_player}) {
    Objects<int> own;
    for (int i = 0; i < 100; ++i) EXPECT_TRUE(server.claim(*own.create(player, i), player, i));
  }
  EXPECT_TRUE(server.create(server_player, 0));
  EXPECT_EQ(server.size(), 301U);
}

TEST(Objects, EnforceOwnershipAndAQuota) {
  constexpr PlayerId ann{1};
  constexpr PlayerId bob{2};
  Objects<int> objects(2);
  const NetworkId id = *objects.create(ann, 10);
  EXPECT_EQ(objects.claim(id, bob, 0).error(), ObjectError::id_not_allowed);
  EXPECT_EQ(objects.claim(id, ann, 0).error(), ObjectError::id_in_use);
  EXPECT_EQ(objects.find_owned(id, bob), nullptr);
  EXPECT_EQ(objects.transfer(id, bob, bob).error(), ObjectError::not_owner);
  EXPECT_TRUE(objects.transfer(id, ann, bob));
  EXPECT_EQ(*objects.find_owned(id, bob), 10);
  EXPECT_TRUE(objects.create(bob, 11));
  EXPECT_EQ(objects.create(bob, 12).error(), ObjectError::too_many);
}

TEST(Objects, AreGoneForGoodWhenTheirOwnerLeaves) {
  Objects<int> objects;
  const NetworkId leaving = *objects.create(PlayerId{1}, 1);
  const NetworkId staying = *objects.create(PlayerId{2}, 2);
  EXPECT_THAT(objects.remove_owned_by(PlayerId{1}), testing::ElementsAre(leaving));
  EXPECT_NE(*objects.create(PlayerId{1}, 3), leaving);
  EXPECT_EQ(objects.find(leaving), nullptr);
  EXPECT_EQ(objects.owner(staying), PlayerId{2});
  objects.for_each([&](NetworkId id, PlayerId /*owner*/, int /*value*/) { objects.remove(id); });
  EXPECT_EQ(objects.size(), 0U);
}

}  // namespace
}  // namespace flockwire::raknet
