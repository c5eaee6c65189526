#pragma once

// What a native Server and Client share: entities, events, and the calls that change and read them.

#include <flockwire/core/node.hpp>
#include <flockwire/native/payload.hpp>
#include <flockwire/world/entity.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace flockwire::native {

/// The same on every side, and never zero.
enum class EntityId : std::uint64_t {};
enum class ClientId : std::uint32_t { server = 0 };

/// The latest that is known of an entity. The numbers are quantised, and the same to the last bit on every side.
struct Entity {
  EntityId id{};
  ClientId owner{};
  world::Identity identity;
  Kinematics state;
  /// When the owner measured `state`, on our clock.
  Time sampled_at{};
  world::Controls controls;
  Payload custom;
  /// What it is attached to, or zero. `state` is in the world's frame all the same.
  EntityId parent{};
};

/// One fixed step of the game. Its number is the same on every side.
struct Tick {
  std::int64_t number = 0;
  /// When the server takes the step, on our clock. A client takes it earlier.
  Time time{};
  double length_s = 0;
};

/// What one client had on its screen in one frame: a moment in the past, and which updates it had to draw that from.
struct View {
  ClientId client{};
  /// On the server's clock.
  Duration stamp{};
  /// Opaque.
  std::int64_t next_packet = 0;
  std::uint16_t missing_packets = 0;
};

struct Event {
  enum class Kind : std::uint8_t {
    /// For clients only. `reason` says why a connection ended or was never made.
    connected,
    disconnected,
    /// `name` is the client's. A server also learns the `reason` for leaving.
    joined,
    left,
    /// Another side's entity. `client` is its owner.
    appeared,
    vanished,
    /// New motion, controls or custom state; only if `report_updates` is set.
    updated,
    /// `client` is the new owner.
    transferred,
    /// One of this client's entities is gone from it, refused or taken by the server; `reason` says why.
    revoked,
    /// From `client`.
    message,
    /// For a server with a `resume_window`: `client` has dropped out, and has come back. It has not `left` meanwhile.
    suspended,
    resumed,
    /// An input of `client` that came after its `tick`. It moved nothing, but may hold a shot that should count.
    late_input,
  };

  Kind kind{};
  ClientId client{};
  EntityId entity{};
  /// From the network: escape it before showing it.
  std::string name;
  /// Safe to print.
  std::string reason;
  /// For events about an entity: its motion as of the event.
  Kinematics state;
  Time sampled_at{};
  /// For a message. An entity that has vanished leaves its last custom state in `payload`.
  std::uint8_t channel = 0;
  Payload payload;
  /// The kind of `reason`.
  ErrorCode code = ErrorCode::other;
  /// When a connection has ended: how much of our reliable messages the other side never acknowledged.
  std::size_t undelivered_bytes = 0;
  /// What the sender of a message or input was seeing, if it said.
  std::optional<View> view{};
  std::int64_t tick = 0;
  /// The entity from Client::predict_spawn() whose place this one takes as it appears, or zero.
  EntityId predicted{};
};

/// Reliable messages arrive once, in the order of their channel. Unreliable ones arrive at most once, in any order.
struct Delivery {
  static constexpr std::uint8_t channels = 8;
  static constexpr std::size_t max_unreliable_bytes = 1024;

  std::uint8_t channel = 0;
  bool reliable = true;
  /// The message, and later ones on its channel, wait at the receiver until this entity has appeared, for up to 3 s.
  EntityId wait_for{};
  /// From a client, for Event::view.
  std::optional<View> view{};
};

/// Which entities a client is sent, besides its own.
struct Interest {
  /// Nothing means every entity.
  std::optional<double> range_m;
  Vec3 centre_m{0};
  /// While this entity exists, it is the centre.
  EntityId around{};

  bool operator==(const Interest&) const = default;
};

struct LinkStats {
  Duration round_trip{};
  /// The share of recent packets that were not acknowledged in time.
  double loss = 0;
  Time heard_at{};
  /// Since the handshake. Bytes are UDP payload.
  std::uint64_t packets_sent = 0;
  std::uint64_t packets_received = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  /// Reliable messages that await sending or acknowledgement.
  std::size_t bytes_queued = 0;
};

struct Counters {
  // Datagrams dropped, by reason.
  std::uint64_t malformed = 0;
  std::uint64_t unknown_connection = 0;
  std::uint64_t unauthentic = 0;
  std::uint64_t replayed = 0;
  std::uint64_t rate_limited = 0;

  std::uint64_t refused_clients = 0;
  /// A client's changes to an entity that is not, or may not be, its own, and its messages that are marked Trusted.
  std::uint64_t refused_changes = 0;
  /// Events lost because 65536 were waiting for poll(). Reliable messages wait at their sender instead.
  std::uint64_t lost_events = 0;
  std::uint64_t updates_sent = 0;
  std::uint64_t updates_received = 0;
  /// On a server, the ticks at which a client's input was not there. On a client, the times that it has rolled back.
  std::uint64_t missed_inputs = 0;
  std::uint64_t corrections = 0;
};

/// The traffic of one type of message or entity, over all connections. It leaves out the headers of packets and frames,
/// and the repeats of messages.
struct Usage {
  enum class Kind : std::uint8_t { message, entity };

  Kind kind{};
  /// A message's name in the template, or an entity's model. Empty for plain bytes, for no model, and for whatever
  /// comes after 1024 names.
  std::string name;
  /// Messages, or updates.
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  double bytes_sent = 0;
  double bytes_received = 0;
};

/// What Server and Client have in common. Every Time is on the caller's own clock.
class Peer : public Node {
 public:
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() override;

  /// The next thing that happened, or null. It is valid until the next poll().
  const Event* poll();

  /// Only an entity's owner may change it. These fail if a value is not finite or a text is too long: 64 bytes for the
  /// name, 255 for the model, 32 for type and airline. A client's spawn() also fails beyond what the server allows.
  Result<EntityId> spawn(const world::Identity& identity, const Kinematics& state, Time sampled_at);
  /// Give true velocities: others predict from them, and zero says that the entity is at rest.
  Result<> update(EntityId id, const Kinematics& state, Time sampled_at);
  /// As update(), for a game that keeps no velocities: they are worked out from the last call. Keep calling it when the
  /// entity stops, since the same place twice is what says so.
  Result<> move_to(EntityId id, const Vec3& position_m, Time sampled_at);
  Result<> move_to(EntityId id, const Vec3& position_m, const Quat& attitude, Time sampled_at);
  /// As update(), for a jump. Nobody draws it, or can hit it, between the two places.
  Result<> teleport(EntityId id, const Kinematics& state, Time sampled_at);
  /// From `since`, the entity moves with `parent` and is drawn fixed to it, at that place in the parent's body axes.
  /// Any of the calls that move it sets it free. A chain may have 8 links.
  Result<> attach(EntityId id, EntityId parent, const Vec3& offset_m, const Quat& attitude, Time since);
  Result<> set_identity(EntityId id, const world::Identity& identity);
  Result<> set_controls(EntityId id, const world::Controls& controls);
  /// At most 500 bytes when packed.
  Result<> set_custom(EntityId id, const Payload& custom);
  template <Packable M>
  Result<> set_custom(EntityId id, const M& custom) {
    const auto packed = pack(custom);
    return packed ? set_custom(id, **packed) : packed.error();
  }
  /// A server may remove any entity. Whoever sees it gets its last state before it vanishes.
  Result<> remove(EntityId id);

  /// Valid until the next call that adds or removes entities, which includes receive() and advance().
  const Entity* find(EntityId id) const;
  std::span<const Entity* const> entities() const;
  /// What Server::set_private() gave the entity. Null if it has none, or none that this client may know.
  const Payload* private_state(EntityId id) const;

  /// What to draw this frame: predicted up to `now`, with corrections faded in.
  std::optional<Kinematics> pose(EntityId id, Time now);
  /// The best estimate for a moment. Nothing if it is before both the entity's last 32 updates and their last second.
  std::optional<Kinematics> pose_at(EntityId id, Time when) const;
  /// On a client, what to draw in that view: others between two updates, and what it predicts or owns in the present.
  /// On the server, what that client drew, so that a shot is judged by what was seen. Nothing if it was not drawn.
  std::optional<Kinematics> pose_in(const View& view, EntityId id);

  /// The server's clock minus ours.
  Duration clock_offset() const;
  const Counters& counters() const;

  /// Starts counting, afresh if it already was. usage() then gives the heaviest first.
  void measure_usage();
  std::vector<Usage> usage() const;
  /// Calls `write` with a datagram that needs no key for each change of an entity, and each message and input that is
  /// sent or received. `flockwire decode` reads a capture of them, such as session::record() makes. Null stops it.
  void set_recorder(std::function<void(Time, ByteView)> write);

  /// Opaque.
  struct State;

 private:
  friend class Client;
  friend class Server;

  explicit Peer(std::unique_ptr<State> state);
  State& common() const { return *state_; }

  template <Packable M>
  Result<const Payload*> pack(const M& message) {
    packed_.clock_offset = clock_offset();
    if (auto written = packed_.write(message); !written) return written.error();
    return &packed_;
  }

  std::unique_ptr<State> state_;
  Payload packed_;
};

}  // namespace flockwire::native
