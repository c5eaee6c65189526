#pragma once

// Sides that complete the real handshake and then say whatever they are told to, for the tests and the fuzzers.

#include "protocols/native/client_handshake.hpp"
#include "protocols/native/control.hpp"
#include "protocols/native/frames.hpp"
#include "protocols/native/server_handshake.hpp"

#include <flockwire/native/server.hpp>

namespace flockwire::test {

struct Collector final : DatagramSink {
  void send(const Endpoint& to, ByteView datagram) override {
    sent.emplace_back(to, Bytes(datagram.begin(), datagram.end()));
  }
  std::vector<std::pair<Endpoint, Bytes>> sent;
};

/// No packet is acknowledged.
inline constexpr std::array<std::uint8_t, 5> no_acks{};

inline Bytes joined(std::initializer_list<ByteView> parts) {
  Bytes all;
  for (const ByteView part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

inline Bytes seal_packet(const native::Cipher& cipher, native::ConnectionId connection, std::uint32_t number,
                         ByteView text) {
  Bytes packet(native::packet_header_bytes + text.size() + native::tag_bytes);
  wire::ByteWriter out(packet);
  out.u8(native::packet_marker);
  out.be(connection);
  native::put_u24(out, number);
  out.bytes(text);
  cipher.seal(number, ByteView(packet).first(native::packet_header_bytes),
              ByteSpan(packet).subspan(native::packet_header_bytes));
  return packet;
}

class RawPeer {
 public:
  /// Joins `server` as a client, and says that it is ready.
  RawPeer(native::Server& server, const Endpoint& own_address, Time start)
      : now(start), other_(server), address_(own_address) {
    static const native::KeyPair key = native::KeyPair::from_secret({1});
    const native::ClientOptions options{.name = "raw", .any_template = true};
    native::ClientHandshake handshake(options, key, key);
    while (true) {
      other_.receive(address_, handshake.request(), now, heard);
      if (handshake.welcome()) break;
      (void)handshake.receive(native::open_envelope(heard.sent.back().second).value());
    }
    keys_ = handshake.keys();
    connection_ = handshake.welcome()->connection;
    say_control(native::Interest{});
  }

  /// Accepts `client` as a server, as number 1.
  RawPeer(native::Client& client, const Endpoint& own_address, Time start)
      : now(start), other_(client), address_(own_address) {
    static const native::KeyPair key = native::KeyPair::from_secret({2});
    native::Counters counters;
    std::optional<native::ServerHandshake::Admission> admission;
    const auto admit = [&](const Endpoint&, const auto& admitted, DatagramSink&) {
      admission = admitted;
      return true;
    };
    native::ServerHandshake server_side(
        {key, "", {.max_message_bytes = 4096}, [](const Address&) { return true; }, admit}, counters);
    while (!admission) {
      heard.sent.clear();
      other_.advance(now, heard);
      Collector answers;
      server_side.receive({}, native::open_envelope(heard.sent.front().second).value(), now, answers);
      for (const auto& answer : answers.sent) other_.receive(address_, answer.second, now, heard);
    }
    keys_ = admission->keys;
    connection_ = admission->connection;
    say_control(native::control::Accept{native::ClientId{1}, true, 8, native::ResetToken{1}, true, false, 0, 16667});
    say(native::make_bytes(64, [&](wire::ByteWriter& out) {
      out.be(native::FrameType::pong);
      out.be(now.time_since_epoch().count());
      out.zeros(9);
    }));
  }

  /// One packet, of acknowledgements and frames.
  void say_text(ByteView text) {
    text = text.first(std::min(text.size(), native::max_plaintext_bytes));
    other_.receive(address_, seal_packet(keys_.sending, connection_, next_number_++, text), now, heard);
    other_.advance(now, heard);
  }
  void say(ByteView frames) { say_text(joined({no_acks, frames})); }

  void say_control(const native::control::Message& message) {
    say(native::make_bytes(1200, [&](wire::ByteWriter& out) {
      out.u8(static_cast<std::uint8_t>(native::FrameType::last_chunk) | native::control_channel);
      native::put_u24(out, next_control_++);
      native::put_text(out, text_of(native::control::encode(message)));
    }));
  }

  Time now;
  Collector heard;

 private:
  Node& other_;
  Endpoint address_;
  native::SessionKeys keys_;
  native::ConnectionId connection_ = 0;
  std::uint32_t next_number_ = 0;
  std::uint32_t next_control_ = 0;
};

}  // namespace flockwire::test
