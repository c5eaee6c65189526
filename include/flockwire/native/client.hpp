#pragma once

#include <flockwire/native/keys.hpp>
#include <flockwire/native/peer.hpp>

#include <functional>

namespace flockwire::native {

struct ServerInfo {
  Key key{};
  /// The server made its key for this run only, so there is no use in remembering it.
  bool key_is_temporary = false;
  bool needs_secret = false;
  bool on_globe = false;
  double position_step_m = 0.01;
  double rate_hz = 20;
  std::uint32_t max_message_bytes = 0;
  /// Zero if the server has no ticks.
  double tick_hz = 0;
};

/// What a client predicts of the entity that it plays.
struct Character {
  EntityId entity{};
  Kinematics state;
  Payload private_state;
};

struct ClientOptions {
  /// At most 64 bytes.
  std::string name;
  /// Without one, the client has a new identity for each connection.
  std::optional<KeyPair> key;
  std::string secret;
  /// Pins the server: any other is refused.
  std::optional<Key> server_key;
  /// Decides on a server that is not pinned, before anything about the client is revealed. With neither, any server is
  /// trusted, which keeps out eavesdroppers but not impostors.
  std::function<Result<>(const ServerInfo&)> trust;

  schema::Template messages;
  /// Joins whatever the server's template is, as a viewer does. Typed payloads then arrive as plain bytes.
  bool any_template = false;

  Interest interest;
  Duration connect_timeout = std::chrono::seconds{10};
  /// The connection ends after this much silence from the server, from two seconds to a day.
  Duration timeout = std::chrono::seconds{15};
  bool report_updates = false;

  /// How long queued messages get to arrive after disconnect(), up to a day.
  Duration linger = std::chrono::seconds{1};
  /// What the game's login service gave this player, for the server's `admit`. At most 800 bytes. It is sent encrypted,
  /// once the server is trusted.
  std::string login_token{};
  /// From an earlier Client. If the server no longer has that session, this one joins as a newcomer.
  std::optional<ResumeToken> resume_token{};
  /// Advances a character by one tick, as the server will. It is called again for replays and for part of a tick, so it
  /// must change nothing else. Without it, the client's character is drawn like any other entity.
  std::function<void(Character&, const Payload& input, const Tick&)> step{};
};

/// One connection to a Server, begun at the first advance(). It has no socket: drive it as any Node, or use
/// session::Guest.
class Client : public Peer {
 public:
  enum class Status : std::uint8_t { connecting, connected, closing, closed };

  explicit Client(const Endpoint& server, const ClientOptions& options = {});

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

  Status status() const;
  /// Why it is closed.
  const std::string& reason() const;
  ErrorCode reason_code() const;
  /// These three have meaning once connected.
  ClientId id() const;
  const ServerInfo& server() const;
  LinkStats link() const;
  /// Set once a server with a `resume_window` has accepted this client, and kept after the connection has ended.
  std::optional<ResumeToken> resume_token() const;
  /// Whether the server knew ClientOptions::resume_token, so that this client has its former id and entities.
  bool resumed() const;

  /// Fails if not connected, if the message is too long or marked Trusted, or if too much is queued.
  Result<> send(const Payload& message, Delivery delivery = {});
  template <Packable M>
  Result<> send(const M& message, Delivery delivery = {}) {
    const auto packed = pack(message);
    return packed ? send(**packed, delivery) : packed.error();
  }

  /// This frame's view, for pose_in() and for shots. It lags by just enough that the link nearly always delivers the
  /// next update in time. Take it once a frame, after receiving and before drawing.
  View view(Time now);

  /// The player's controls from now on, of at most 128 bytes. They show in the character's pose at once. Fails if the
  /// server has no ticks.
  Result<> set_input(const Payload& input);
  template <Packable M>
  Result<> set_input(const M& input) {
    const auto packed = pack(input);
    return packed ? set_input(**packed) : packed.error();
  }
  /// Takes the next tick if it is due: sends the input with the latest view, and steps the character. Call it each
  /// frame until it gives nothing.
  std::optional<Tick> next_tick(Time now);
  /// As predicted for the latest tick. Null until the server has given this client one.
  const Character* character() const;
  /// Shows an entity that the server is expected to spawn for the latest tick, with Server::spawn_predicted(). The real
  /// one takes its place, by Event::predicted, or else it is revoked. At most 256 may be waiting.
  Result<EntityId> predict_spawn(const world::Identity& identity, const Kinematics& state);

  /// Cheap enough for every frame. Fails if a value is not finite or the range is negative.
  Result<> set_interest(const Interest& interest);
  /// Queued messages and changes get `linger` to arrive first; keep driving the client until it is closed.
  void disconnect();

 private:
  class State;
  State& state() const;
};

}  // namespace flockwire::native
