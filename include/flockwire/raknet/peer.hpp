#pragma once

// The entry point of the RakNet library. docs/raknet.md has a tutorial.

#include <flockwire/core/node.hpp>
#include <flockwire/raknet/events.hpp>
#include <flockwire/raknet/message.hpp>
#include <flockwire/raknet/options.hpp>

#include <functional>
#include <memory>

namespace flockwire::raknet {

using SendResult = Result<void, SendError>;

/// A RakNet client, server or both.
///
/// Handlers run inside receive() and advance(). They may call anything here but those two, and must not throw. Other
/// calls only queue work for the next advance(): after making one outside a handler, call io::NodeRunner::wake().
class Peer final : public Node {
 public:
  /// Throws std::invalid_argument, naming the option, if one is out of range.
  explicit Peer(const PeerOptions& options = {});
  ~Peer() override;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  /// Ends in on_connect or on_connect_failed.
  Result<ConnectionId> connect(const Endpoint& server, std::string_view password = {});
  /// Delivers what is queued, then says goodbye; on_disconnect follows. Also cancels an attempt.
  void disconnect(ConnectionId connection);
  void disconnect_all();
  /// Refuses new connections from an address, or admits them again.
  void set_banned(const Address& address, bool banned);

  /// Asks who is at an address, or in a multicast group; on_discovery gets each answer.
  void discover(const Endpoint& where);
  /// What a server answers with: at most 397 bytes.
  Result<> set_advertisement(ByteView advertisement);

  /// `message` is a Message, a Timed one or a RawMessage.
  template <class T>
  SendResult send(ConnectionId to, const T& message, const SendOptions& options = {}) {
    return with_raw(message, [&](const RawMessage& raw) { return send_raw(to, raw, options); });
  }
  /// To every connection but one. A connection with no room for a reliable message ends as overloaded. If it needs
  /// too many fragments at the MTU of some connections, the result is too_large, and the others still get it.
  template <class T>
  SendResult broadcast(const T& message, const SendOptions& options = {}, ConnectionId except = no_connection) {
    return with_raw(message, [&](const RawMessage& raw) { return broadcast_raw(raw, options, except); });
  }

  /// Handles a Message type, or a Timed one. Throws std::logic_error if its id already has a handler.
  template <class T>
  void on(std::function<void(const T&, const Envelope&)> handler) {
    using Content = decltype(content_of(std::declval<T>()));
    add_handler(Content::id.value, [handle = std::move(handler)](const Envelope& envelope) -> Result<void, Rejection> {
      auto content = decode<Content>(envelope.message);
      if (!content) return Rejection::malformed;
      if constexpr (std::is_same_v<T, Content>) {
        handle(*content, envelope);
      } else {
        if (!envelope.message.timestamp) return Rejection::no_timestamp;
        handle(T{*envelope.message.timestamp, std::move(*content)}, envelope);
      }
      return {};
    });
  }
  /// Messages whose id has no typed handler.
  void on_other(std::function<void(const Envelope&)> handler);
  void on_rejected(std::function<void(const Envelope&, Rejection)> handler);

  /// Each on_connect comes before the connection's first message, and is followed by one on_disconnect.
  void on_connect(std::function<void(const ConnectionInfo&)> handler);
  void on_disconnect(std::function<void(const ConnectionInfo&, DisconnectReason)> handler);
  void on_connect_failed(std::function<void(const ConnectionInfo&, DisconnectReason)> handler);
  void on_receipt(std::function<void(const Receipt&)> handler);
  void on_discovery(std::function<void(const Discovery&)> handler);

  Guid guid() const;
  /// Those between on_connect and on_disconnect, oldest first.
  std::vector<ConnectionInfo> connections() const;
  std::optional<ConnectionStats> stats(ConnectionId connection) const;
  const PeerCounters& counters() const;

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

 private:
  using Handler = std::function<Result<void, Rejection>(const Envelope&)>;

  SendResult send_raw(ConnectionId to, const RawMessage& message, const SendOptions& options);
  SendResult broadcast_raw(const RawMessage& message, const SendOptions& options, ConnectionId except);
  void add_handler(std::uint8_t id, Handler handler);

  template <Message T>
  static T content_of(const T&);
  template <Message T>
  static T content_of(const Timed<T>&);

  static SendResult with_raw(const RawMessage& message, const auto& use) { return use(message); }
  template <Message T>
  static SendResult with_raw(const Timed<T>& timed, const auto& use) {
    return with_raw(timed.message, use, timed.time);
  }
  template <Message T>
  static SendResult with_raw(const T& message, const auto& use, std::optional<Time> timestamp = {}) {
    std::array<std::uint8_t, 1496> small;
    BitStreamWriter out(small, timestamp);
    encode(out, message);
    Bytes large;
    if (out.size_bits() > 8 * small.size()) {
      large.resize(out.size_bits() / 8 + 1);
      out = BitStreamWriter(large, timestamp);
      encode(out, message);
    }
    if (!out.ok()) return SendError::unencodable;
    return use(RawMessage{out.written(), timestamp});
  }

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::raknet
