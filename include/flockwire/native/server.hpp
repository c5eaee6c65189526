#pragma once

#include <flockwire/native/keys.hpp>
#include <flockwire/native/peer.hpp>

#include <functional>
#include <vector>

namespace flockwire::native {

/// What one client may do.
struct Allowance {
  bool may_spawn = true;
  /// How many it may own at one time, whether spawned or transferred; at most 32768.
  std::uint32_t max_entities = 64;
  /// The budget for the entity updates that are sent to it.
  double bytes_per_s = 128'000;
  /// Caps the range of its Interest.
  std::optional<double> max_range_m;
};

struct ClientInfo {
  ClientId id{};
  /// The client's own choice: it proves nothing, and needs escaping before it is shown.
  std::string name;
  /// Proven by the handshake.
  Key key{};
  Endpoint address;
  Allowance allowance;
  /// As the client gave it, unchecked.
  std::string login_token{};
  /// For `admit`: the client whose place this one will take, having proven its key or resume token. It is `id` itself
  /// if the session is resumed.
  std::optional<ClientId> replaces{};
};

/// A client's controls for one tick.
struct Input {
  Payload payload;
  /// What the client was seeing.
  std::optional<View> view;
  /// This tick's own input is missing, and this is the last that came. Do not fire its shot again.
  bool repeated = false;
};

struct ServerOptions {
  /// Without one, the server makes a key for this run, and tells clients not to remember it.
  std::optional<KeyPair> key;
  /// If not empty, clients must know it.
  std::string secret;
  /// The template. Clients must have the same.
  schema::Template messages;
  /// If not empty, the server answers searches of the LAN under this name, of at most 64 bytes.
  std::string lan_name;

  /// Tells clients whether positions are ECEF or in a local frame.
  bool on_globe = false;
  /// Positions are rounded to this, and velocities to twice this a second.
  double position_step_m = 0.01;
  /// Rounds of replication a second, from 1 to 240.
  double rate_hz = 20;
  /// About the usual range of interest. It affects only speed.
  double cell_m = 1000;

  std::uint32_t max_clients = 1024;
  std::uint32_t max_clients_per_address = 64;
  std::uint32_t max_entities = 65536;
  /// The longest reliable message, either way; at most 16 MiB. Four times this, or 1 MiB, may wait for each client.
  std::uint32_t max_message_bytes = 1 << 20;
  /// A client that is silent for this long is disconnected.
  Duration timeout = std::chrono::seconds{15};

  Allowance allowance;
  /// May refuse a client, who is told the reason, or change its allowance. It must not call the server.
  std::function<Result<>(const ClientInfo&, Allowance&)> admit;
  /// Whether clients hear of each other joining and leaving.
  bool announce_clients = true;
  bool report_updates = false;

  /// How long queued messages get to arrive after disconnect() or shut_down(), up to a day.
  Duration linger = std::chrono::seconds{1};
  /// How long a client that has timed out keeps its place, id and entities, up to a day. Zero turns resuming off.
  Duration resume_window{};
  /// A client with the same key as one that is connected takes its place, even in a full server.
  bool replace_same_key = false;
  /// Lets in clients whose template has more or fewer messages than ours, if those that both have are the same.
  bool allow_added_messages = false;
  /// Fixed steps of the game a second, from 1 to 240. Zero means no ticks and no inputs.
  double tick_hz = 0;
  /// How far back pose_in() goes, up to a second. An older view is judged at this limit.
  Duration max_rewind{};
};

/// The authority of one world. It has no socket: drive it as any Node, or use session::Host.
class Server : public Peer {
 public:
  /// Throws std::invalid_argument, naming the option, if one is out of range.
  explicit Server(const ServerOptions& options = {});

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

  const Key& public_key() const;
  std::vector<ClientInfo> clients() const;
  std::optional<ClientInfo> client(ClientId id) const;
  std::optional<LinkStats> link(ClientId client) const;

  /// Fails if the client is gone, the message is too long, or too much is queued.
  Result<> send(ClientId to, const Payload& message, Delivery delivery = {});
  template <Packable M>
  Result<> send(ClientId to, const M& message, Delivery delivery = {}) {
    const auto packed = pack(message);
    return packed ? send(to, **packed, delivery) : packed.error();
  }
  /// To every client that can take it, except those from whom `wait_for` is hidden. It fails if any could not.
  Result<> broadcast(const Payload& message, Delivery delivery = {});
  template <Packable M>
  Result<> broadcast(const M& message, Delivery delivery = {}) {
    const auto packed = pack(message);
    return packed ? broadcast(**packed, delivery) : packed.error();
  }

  /// From this call on, only `to` can change the entity. When a client leaves, the entities that it spawned and still
  /// owns go with it, and any others it owns pass to the server.
  Result<> transfer(EntityId id, ClientId to);
  /// An entity's share of a tight budget, from 0.01 to 100; the default is 1.
  Result<> set_priority(EntityId id, double priority);
  /// Overrides the client's own wishes from now on.
  Result<> set_interest(ClientId client, const Interest& interest);
  /// As it is in force, whoever chose it. Nothing if there is no such client.
  std::optional<Interest> interest(ClientId client) const;
  /// Shows or hides an entity for everyone, and forgets what was set for single clients. Its owner and its player
  /// always see it. Hide it straight after spawn(), and nothing of it is ever sent.
  Result<> set_visible(EntityId id, bool visible);
  Result<> set_visible(EntityId id, ClientId client, bool visible);
  /// State that goes only to the client that plays the entity, or else to its owner. At most 500 bytes when packed.
  Result<> set_private(EntityId id, const Payload& state);
  template <Packable M>
  Result<> set_private(EntityId id, const M& state) {
    const auto packed = pack(state);
    return packed ? set_private(id, **packed) : packed.error();
  }

  /// The next tick, if it is due. Call it until it gives nothing, and step the game for each before driving the server
  /// again. Ticks that are over 250 ms late are skipped.
  std::optional<Tick> next_tick(Time now);
  /// For the latest tick. Null once the client has sent none for 250 ms.
  const Input* input(ClientId client) const;
  /// Makes one of the server's own entities the one that `client` plays and predicts, or none if `id` is zero.
  Result<> set_character(ClientId client, EntityId id);
  /// As spawn(), for what `client` has predicted at that tick.
  Result<EntityId> spawn_predicted(ClientId client, std::int64_t tick, const world::Identity& identity,
                                   const Kinematics& state, Time sampled_at);

  /// Queued messages get `linger` to arrive first. The client is told the reason.
  void disconnect(ClientId client, std::string_view reason);
  /// Disconnects every client, and lets no more in. Keep driving the server until clients() is empty.
  void shut_down(std::string_view reason);

 private:
  class State;
  State& state() const;
};

}  // namespace flockwire::native
