#pragma once

// The entry point for Second Life's UDP circuits, as client or server. docs/lludp.md is the guide.

#include <flockwire/core/node.hpp>
#include <flockwire/lludp/packet.hpp>
#include <flockwire/schema/dispatcher.hpp>
#include <flockwire/schema/reader.hpp>

#include <functional>
#include <memory>

namespace flockwire::lludp {

/// What the login gave to both client and server.
struct Credentials {
  std::uint32_t circuit_code = 0;
  schema::Uuid session_id;
  schema::Uuid agent_id;

  bool operator==(const Credentials&) const = default;
};

/// What a server tells each client that joins.
struct Region {
  /// At most 254 bytes.
  std::string name;
  schema::Uuid id;
  /// The south-west corner in metres: x in the high 32 bits, y in the low.
  std::uint64_t handle = 0;
  float water_height_m = 20;
  /// Where the agent arrives.
  schema::Vector3 position_m{128, 128, 30};
};

struct HostOptions {
  /// Set it to act as a region's server. Without it, all that follows UseCircuitCode is left to the application.
  std::optional<Region> region;
  std::size_t max_circuits = 1024;
  /// For each circuit, reliable and unreliable messages each; reliable ones count from the oldest unacknowledged.
  std::size_t max_queued_messages = 4096;
  /// Then the message is reported as failed. The circuit stays open.
  unsigned max_resends = 8;
  /// How long an acknowledgement may wait for a message to ride on.
  Duration ack_delay = std::chrono::milliseconds{20};
  Duration ping_interval = std::chrono::seconds{5};
  /// A circuit closes after this long without a datagram, or without finishing the opening exchange.
  Duration timeout = std::chrono::seconds{60};
  /// Sequence numbers count from here, and wrap at 2^24.
  std::uint32_t first_sequence = 1;
};

enum class Delivery : std::uint8_t { unreliable, reliable };
enum class Admission : std::uint8_t { refused, untrusted, trusted };
/// How far a client goes: to an open circuit, or on into the region.
enum class Goal : std::uint8_t { circuit, region };

enum class CloseReason : std::uint8_t {
  /// By close().
  closed,
  closed_by_peer,
  logged_out,
  kicked,
  /// The same address opened a circuit with other credentials.
  replaced,
  timed_out,
  // The step of the opening exchange that never came.
  no_circuit_ack,
  no_region_handshake,
  no_handshake_reply,
  no_agent_movement,
  no_movement_complete,
};

std::string_view to_string(CloseReason reason);

/// Tells the reliable messages of one circuit apart. Zero for an unreliable message.
using MessageId = std::uint64_t;

/// A checked message. All of it lives only for the call.
struct Incoming {
  const Endpoint& from;
  const schema::Message& message;
  const Packet& packet;
  const schema::Reader& values;
  schema::Extent extent;
};

/// Any may be empty. They may call anything on the Host but receive() and advance().
struct HostEvents {
  /// Asked when a stranger sends UseCircuitCode. Without it, nobody is let in.
  std::function<Admission(const Endpoint& from, const Credentials&)> admit;
  /// UseCircuitCode has been accepted.
  std::function<void(const Endpoint& peer)> opened;
  /// The region handshake and the agent's movement are both complete.
  std::function<void(const Endpoint& peer, const Region&)> joined;
  /// Every message of the host's template but acks and pings, in order of arrival; a reliable one only once.
  std::function<void(const Incoming&)> message;
  /// Once for each reliable message that send() took, at the latest just before `closed`.
  std::function<void(const Endpoint& peer, MessageId id, bool acknowledged)> settled;
  /// Once for each circuit, also one that never opened.
  std::function<void(const Endpoint& peer, CloseReason reason)> closed;
  /// Something is probably wrong, though the circuit stays open: so far, only a joined region that stays empty.
  std::function<void(const Endpoint& peer, std::string_view text)> warning;
};

struct HostCounters {
  std::uint64_t received = 0;
  std::uint64_t sent = 0;
  std::uint64_t resent = 0;
  /// Reliable messages that were given up.
  std::uint64_t failed = 0;

  // Signs of another template. The first two are delivered.
  std::uint64_t with_missing_blocks = 0;
  std::uint64_t with_surplus_bytes = 0;
  std::uint64_t unknown = 0;

  // Dropped, by reason.
  std::uint64_t malformed = 0;
  std::uint64_t from_strangers = 0;
  std::uint64_t duplicates = 0;
  /// Reliable, and so far behind that it may be a duplicate.
  std::uint64_t too_old = 0;
  std::uint64_t untrusted = 0;
  /// UDPBlackListed or Deprecated.
  std::uint64_t retired = 0;
};

struct CircuitStatus {
  Credentials credentials;
  bool open = false;
  bool joined = false;
  /// Whether the peer may send Trusted messages.
  bool trusted = false;
  /// Smoothed; nothing until a ping has been answered.
  std::optional<Duration> ping;
  /// Reliable messages that are not yet sent or not yet acknowledged.
  std::size_t unsettled = 0;
};

/// The circuits of one UDP port: a client's to its servers, a server's to its clients, or both.
class Host final : public Node {
 public:
  /// `messages` need not have the circuit's own messages, but must not give their numbers to others.
  static Result<std::unique_ptr<Host>> create(schema::Template messages, HostOptions options, HostEvents events);
  ~Host() override;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  /// Starts the opening exchange. The server is trusted. Messages may be queued at once, and leave when it is open.
  Result<> connect(const Endpoint& server, const Credentials& credentials, Time now, Goal goal = Goal::region);
  /// Both first let queued messages be delivered, and end within 10 s. An unknown peer is ignored. Closing an
  /// agent's last circuit also logs it out, if it went for the region, so that its avatar does not stay behind.
  void close(const Endpoint& peer);
  void log_out(const Endpoint& server);

  /// Queues a message for the next advance(). It fails, and queues nothing, if there is no such circuit, the circuit
  /// is closing or its queue is full, or the message is retired or does not fit max_send_bytes.
  Result<MessageId> send(const Endpoint& to, const schema::Message& message, ByteView body, Delivery delivery);
  template <schema::GeneratedMessage M>
  Result<MessageId> send(const Endpoint& to, const M& message, Delivery delivery) {
    std::array<std::uint8_t, max_send_bytes> body;
    const auto size = schema::encode(message, body);
    if (!size) return Error{to_string(size.error())};
    return send(to, M::description, ByteView(body).first(*size), delivery);
  }

  /// Calls `handler(peer, message)` for each `M` that HostEvents::message gets, just after it.
  template <schema::GeneratedMessage M>
  void on(std::invocable<const Endpoint&, const M&> auto handler) {
    dispatcher().on<M>(std::move(handler));
  }

  std::optional<CircuitStatus> status(const Endpoint& peer) const;
  const HostCounters& counters() const;

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

 private:
  struct State;
  explicit Host(std::unique_ptr<State> state);
  schema::Dispatcher<const Endpoint&>& dispatcher();
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::lludp
