#pragma once

#include <flockwire/io/virtual_network.hpp>
#include <flockwire/raknet/peer.hpp>

#include "protocols/raknet/datagram.hpp"

#include <gmock/gmock.h>

namespace flockwire::raknet {

using namespace std::chrono_literals;

inline const Endpoint server_at{Address::v4({192, 0, 2, 1}), 60000};
inline const Endpoint client_at{Address::v4({192, 0, 2, 2}), 60001};

/// An application message of `size` bytes that no other `number` gives.
inline Bytes numbered(std::uint32_t number, std::size_t size = 8) {
  Bytes bytes(size, UserId::first);
  for (std::size_t i = 5; i < size; ++i) bytes[i] = static_cast<std::uint8_t>(number + i + i / 251);
  wire::store<std::uint32_t, std::endian::big>(&bytes[1], number);
  return bytes;
}

inline std::uint32_t number_in(ByteView message) {
  return wire::load<std::uint32_t, std::endian::big>(&message[1]);
}

/// A data datagram with the given frames.
inline Bytes datagram_of(Serial number, const std::vector<Frame>& frames) {
  Bytes buffer(2000);
  wire::ByteWriter out(buffer);
  write_data_header(out, number);
  for (const Frame& frame : frames) {
    write_frame_header(out, frame, frame.payload.size_bits);
    out.bytes(frame.payload.bytes);
  }
  buffer.resize(out.size());
  return buffer;
}

struct Outbox final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView datagram) override { sent.emplace_back(datagram.begin(), datagram.end()); }
  std::vector<Bytes> sent;
};

/// A Peer that notes all that happens to it.
struct Party {
  struct Heard {
    Bytes bytes;
    std::size_t size_bits;
    std::optional<Time> timestamp;
    Reliability reliability;
    std::uint8_t channel;
  };

  explicit Party(const PeerOptions& options = {}) : peer(options) {
    peer.on_connect([this](const ConnectionInfo& info) { other = info; });
    const auto note_end = [this](const ConnectionInfo& /*info*/, DisconnectReason reason) { ends.push_back(reason); };
    peer.on_disconnect(note_end);
    peer.on_connect_failed(note_end);
    peer.on_receipt([this](const Receipt& receipt) { receipts.emplace_back(receipt.tag, receipt.acknowledged); });
    peer.on_other([this](const Envelope& envelope) {
      EXPECT_TRUE(connected());
      const BitView data = envelope.message.data;
      heard.push_back({Bytes(data.bytes.begin(), data.bytes.end()), data.size_bits, envelope.message.timestamp,
                       envelope.reliability, envelope.channel});
    });
  }

  bool connected() const { return other.id != no_connection; }
  void send(const Bytes& message, const SendOptions& options = {}) {
    const auto sent = peer.send(other.id, RawMessage{message}, options);
    ASSERT_TRUE(sent) << to_string(sent.error());
  }
  ConnectionStats stats() const { return peer.stats(other.id).value(); }

  Peer peer;
  ConnectionInfo other;
  std::vector<Heard> heard;
  std::vector<DisconnectReason> ends;
  std::vector<std::pair<std::uint32_t, bool>> receipts;
};

/// A server, and a client whose clock is hours ahead, on a virtual network.
struct Session {
  static constexpr Duration client_ahead = 5h + 1235678us;

  struct Setup {
    io::LinkProfile link{.delay = 20ms};
    PeerOptions server{.max_clients = 4};
    PeerOptions client{};
    std::uint64_t seed = 1;
  };

  Session() : Session(Setup{}) {}
  explicit Session(const Setup& setup) : server(setup.server), client(setup.client), network(setup.link, setup.seed) {
    network.attach(server_at, server.peer);
    network.attach(client_at, client.peer, client_ahead);
  }

  bool connect(std::string_view password = {}) {
    client.other = server.other = {};
    client.ends.clear();
    EXPECT_TRUE(client.peer.connect(server_at, password));
    network.run_until([&] { return (client.connected() && server.connected()) || !client.ends.empty(); }, 30s);
    return client.connected() && server.connected();
  }

  Party server;
  Party client;
  io::VirtualNetwork network;
};

}  // namespace flockwire::raknet
