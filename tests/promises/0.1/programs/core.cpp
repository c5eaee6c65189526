#include "check.h"

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/core/node.hpp>
#include <flockwire/core/result.hpp>
#include <flockwire/core/time.hpp>

using namespace flockwire;
using namespace std::chrono_literals;

struct Echo final : Node {
  void receive(const Endpoint& from, ByteView datagram, Time, DatagramSink& out) override { out.send(from, datagram); }
  void advance(Time, DatagramSink&) override {}
  Time next_deadline() const override { return never; }
};

struct Log final : DatagramSink {
  void send(const Endpoint& to, ByteView datagram) override {
    text = to_string(to) + " " + std::string(text_of(datagram));
  }
  std::string text;
};

int main() {
  const Result<Endpoint> endpoint = Endpoint::parse("[2001:db8::7]:5000");
  CHECK(endpoint.ok() && endpoint->port == 5000 && !endpoint->address.is_v4());
  CHECK(to_string(endpoint->address.prefix(32)) == "2001:db8::");
  CHECK(Address::v4({127, 0, 0, 1}) == Address::loopback() && Address::any_v4() < Address::loopback());
  CHECK(!Address::parse("nonsense").error().message.empty());
  CHECK(from_seconds(0.25) == 250ms && to_seconds(1500ms) == 1.5);

  Log log;
  Echo().receive(*endpoint, bytes_of("hello"), Time{}, log);
  CHECK(log.text == "[2001:db8::7]:5000 hello");
}
