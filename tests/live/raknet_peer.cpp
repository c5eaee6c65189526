// Our end of raknet_native.py and raknet_go.py: sends messages of every kind to a peer that echoes them, and checks
// what returns.

#include <flockwire/io/node_runner.hpp>
#include <flockwire/raknet/peer.hpp>

#include <iostream>
#include <set>

namespace {

using namespace flockwire;
using namespace std::chrono_literals;

constexpr std::uint8_t message_count = 200;

/// The second byte tells the echo which mode to answer in, and the third is the message's number.
Bytes make_message(std::uint8_t number) {
  Bytes bytes(number % 20 == 0 ? 1400U + 40U * number : 3U + number, raknet::UserId::first);
  bytes[1] = static_cast<std::uint8_t>(number % 4 == 1 ? raknet::Reliability::reliable
                                                       : raknet::Reliability::reliable_ordered);
  bytes[2] = number;
  for (std::size_t i = 3; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(number + i + i / 251);
  return bytes;
}

class EchoCheck {
 public:
  EchoCheck(io::EventLoop& loop, raknet::Peer& peer, io::NodeRunner& runner)
      : peer_(peer), runner_(runner), timer_(loop, [this] { send_next(); }) {
    // The real library delivers unshifted timestamps until its first pong, so give it time for one.
    peer.on_connect([this](const raknet::ConnectionInfo& /*other*/) { timer_.set(io::now() + 1s); });
    peer.on_other([this](const raknet::Envelope& envelope) { check(envelope.message); });
    peer.on_receipt([this](const raknet::Receipt& receipt) { receipts_ += receipt.acknowledged ? 1 : 0; });
    const auto finish = [this, &loop](const raknet::ConnectionInfo& /*other*/, raknet::DisconnectReason reason) {
      ending_ = to_string(reason);
      loop.stop();
    };
    peer.on_disconnect(finish);
    peer.on_connect_failed(finish);
  }

  void report() const {
    std::cout << R"({"echoed": )" << echoed_ << R"(, "wrong": )" << wrong_ << R"(, "receipts": )" << receipts_
              << R"(, "worst_timestamp_ms": )" << 1000 * to_seconds(worst_timestamp_) << R"(, "ending": ")" << ending_
              << "\"}\n";
  }

 private:
  void send_next() {
    const auto number = static_cast<std::uint8_t>(stamps_.size());
    const Bytes message = make_message(number);
    stamps_.push_back(number % 3 == 0 ? std::optional(io::now()) : std::nullopt);
    const raknet::SendOptions how{.reliability = raknet::Reliability{message[1]}, .receipt = number};
    if (!peer_.broadcast(raknet::RawMessage{message, stamps_.back()}, how)) ++wrong_;
    runner_.wake();
    if (stamps_.size() < message_count) timer_.set(io::now() + 10ms);
  }

  void check(const raknet::RawMessage& echo) {
    const Bytes bytes(echo.data.bytes.begin(), echo.data.bytes.end());
    const std::uint8_t number = bytes.at(2);
    const bool ordered = raknet::Reliability{bytes[1]} == raknet::Reliability::reliable_ordered;
    const bool in_order = !ordered || std::exchange(last_ordered_, number) < number;
    const bool is_copy = !seen_.insert(number).second;
    if (is_copy || bytes != make_message(number) || !in_order ||
        echo.timestamp.has_value() != stamps_.at(number).has_value()) {
      ++wrong_;
    } else if (echo.timestamp) {
      worst_timestamp_ = std::max(worst_timestamp_, std::chrono::abs(*echo.timestamp - *stamps_[number]));
    }
    if (++echoed_ == message_count) peer_.disconnect_all();
  }

  raknet::Peer& peer_;
  io::NodeRunner& runner_;
  io::Timer timer_;
  std::vector<std::optional<Time>> stamps_;
  std::set<std::uint8_t> seen_;
  int last_ordered_ = -1;
  int echoed_ = 0;
  int wrong_ = 0;
  int receipts_ = 0;
  Duration worst_timestamp_{};
  std::string ending_ = "unfinished";
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    std::cerr << "usage: raknet_live_peer client|server LOOPBACK_PORT PROTOCOL_VERSION|bedrock cookie|plain\n";
    return 2;
  }
  const bool is_server = std::string_view(argv[1]) == "server";
  const Endpoint server{Address::loopback(), static_cast<std::uint16_t>(std::stoi(argv[2]))};
  io::EventLoop loop;
  const auto socket = io::UdpSocket::open(loop, {.bind = is_server ? server : Endpoint{Address::loopback(), 0}});
  if (!socket) {
    std::cerr << socket.error().message << '\n';
    return 1;
  }
  raknet::PeerOptions options = raknet::bedrock_profile();
  if (std::string_view(argv[3]) != "bedrock") {
    // raknet-native expects ten addresses whatever its version.
    options = {.protocol_version = static_cast<std::uint8_t>(std::stoi(argv[3])), .address_count = 10};
  }
  options.max_clients = 1;
  options.cookies = std::string_view(argv[4]) == "cookie" ? raknet::CookiePolicy::always : raknet::CookiePolicy::never;
  raknet::Peer peer(options);
  io::NodeRunner runner(loop, **socket, peer);
  EchoCheck check(loop, peer, runner);
  if (!is_server && !peer.connect(server)) return 1;
  loop.run(io::now() + 60s);
  check.report();
}
