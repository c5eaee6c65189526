// Records a conversation in the native protocol, or plays one end's recorded datagrams to a live other end.
//   native_wire record                prints a line for each datagram: milliseconds, sender, bytes in hex
//   native_wire client|server < FILE  prints what that end makes of the other's datagrams
// Each end's random bytes are fixed, so that it arrives at the keys of the recording.

#include <flockwire/native/client.hpp>
#include <flockwire/native/server.hpp>

#include <sodium.h>

#include <cmath>
#include <cstring>
#include <deque>
#include <iostream>
#include <string>

namespace {

using namespace flockwire;
using std::chrono::milliseconds;

constexpr Endpoint server_at{Address::v4({192, 0, 2, 1}), 5003};
constexpr Endpoint client_at{Address::v4({192, 0, 2, 2}), 40000};
constexpr int step_ms = 10;
constexpr int end_ms = 3000;
constexpr std::string_view template_text = "version 2.0 { Note High 1 NotTrusted Unencoded { B Single { N U32 } } }";

/// Every random byte has this value, so the order in which an end draws them does not matter.
std::uint8_t random_byte = 0;

struct Datagram {
  int sent_ms = 0;
  std::string sender;
  Bytes bytes;
};

struct Outgoing final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView datagram) override { sent.emplace_back(datagram.begin(), datagram.end()); }
  std::vector<Bytes> sent;
};

std::string hex(ByteView bytes) {
  std::string text(2 * bytes.size() + 1, '\0');
  return sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
}

Time time_at(int ms) {
  return Time{std::chrono::seconds{1000}} + milliseconds{ms};
}

Kinematics turning(int ms) {
  const Quat heading = geo::from_rotation_vector({0, 0, ms * 1e-4});
  return {heading * Vec3{0, -2000, 50}, heading, heading * Vec3{200, 0, 0}, {0, 0, 0.1}};
}

class End {
 public:
  explicit End(std::string name) : name_(std::move(name)) {
    choose_random_byte();
    if (name_ == "server") {
      server_.emplace(native::ServerOptions{.secret = "sesame", .messages = messages_, .report_updates = true});
    } else {
      client_.emplace(
          server_at,
          native::ClientOptions{.name = "guest", .secret = "sesame", .messages = messages_, .report_updates = true});
    }
  }

  /// Takes what the other end sent one step ago, acts, and returns what it sends.
  std::vector<Bytes> step(int ms, const std::deque<Datagram>& conversation) {
    choose_random_byte();
    Outgoing out;
    for (const Datagram& datagram : conversation) {
      if (datagram.sender != name_ && datagram.sent_ms == ms - step_ms)
        peer().receive(server_ ? client_at : server_at, datagram.bytes, time_at(ms), out);
    }
    while (const native::Event* event = peer().poll()) note(*event);
    act(ms);
    peer().advance(time_at(ms), out);
    return out.sent;
  }

  const std::string& transcript() const { return transcript_; }

 private:
  native::Peer& peer() { return server_ ? static_cast<native::Peer&>(*server_) : *client_; }
  void choose_random_byte() const { random_byte = name_ == "server" ? 0x35 : 0x6b; }

  /// Both ends do the same: fly an entity, change each of its parts, send messages, and remove it.
  void act(int ms) {
    const native::Payload message{messages_.find("Note"), {1, 2, 3, static_cast<std::uint8_t>(ms / 100)}};
    if (ms == 500) own_ = *peer().spawn({name_, "ufo.xml", "GLID", "RYR"}, turning(ms), time_at(ms));
    if (ms > 500 && ms < 2000 && ms % 100 == 0) (void)peer().update(own_, turning(ms), time_at(ms));
    if (ms == 900) (void)peer().set_controls(own_, {.gear = 1, .flaps = 0.5, .beacon = true});
    if (ms == 1200) (void)peer().set_custom(own_, message);
    if (ms == 1500 || ms == 1700) {
      const native::Delivery delivery{.channel = 2, .reliable = ms == 1500};
      (void)(server_ ? server_->broadcast(message, delivery) : client_->send(message, delivery));
    }
    if (ms == 2200) (void)peer().remove(own_);
    if (ms == 2600 && server_) server_->disconnect(guest_, "closing time");
  }

  void note(const native::Event& event) {
    if (event.kind == native::Event::Kind::joined) guest_ = event.client;
    transcript_ += "event " + std::to_string(static_cast<int>(event.kind)) + " '" + event.name + "'";
    if (event.kind == native::Event::Kind::message)
      transcript_ += " channel " + std::to_string(event.channel) + " " + hex(event.payload.bytes);
    if (event.reason.find("closing time") != std::string::npos) transcript_ += " closing time";
    if (const native::Entity* entity = peer().find(event.entity)) {
      const world::Identity& identity = entity->identity;
      transcript_ += " " + identity.name + " " + identity.model + " " + identity.type + " " + identity.airline;
      const Kinematics& state = entity->state;
      for (const Vec3& vector :
           {state.position_m, state.velocity_mps, geo::to_rotation_vector(state.attitude), state.body_rate_radps}) {
        for (const double part : {vector.x, vector.y, vector.z}) note_thousandths(part);
      }
      for (const float control : {entity->controls.gear, entity->controls.flaps}) note_thousandths(control);
      transcript_ += (entity->controls.beacon ? " beacon " : " dark ") + hex(entity->custom.bytes);
    }
    transcript_ += ";\n";
  }

  void note_thousandths(double value) { transcript_ += " " + std::to_string(std::llround(value * 1000)); }

  std::string name_;
  schema::Template messages_ = *schema::Template::parse(template_text);
  std::optional<native::Server> server_;
  std::optional<native::Client> client_;
  native::EntityId own_{};
  native::ClientId guest_{};
  std::string transcript_;
};

void record() {
  End server("server");
  End client("client");
  std::deque<Datagram> conversation;
  for (int ms = 0; ms < end_ms; ms += step_ms) {
    for (Bytes& bytes : client.step(ms, conversation)) conversation.push_back({ms, "client", std::move(bytes)});
    for (Bytes& bytes : server.step(ms, conversation)) conversation.push_back({ms, "server", std::move(bytes)});
  }
  for (const Datagram& datagram : conversation)
    std::cout << datagram.sent_ms << ' ' << datagram.sender << ' ' << hex(datagram.bytes) << '\n';
}

void replay_to(const std::string& name) {
  std::deque<Datagram> conversation;
  std::string digits;
  for (Datagram datagram; std::cin >> datagram.sent_ms >> datagram.sender >> digits; conversation.push_back(datagram)) {
    datagram.bytes.resize(digits.size() / 2);
    sodium_hex2bin(datagram.bytes.data(), datagram.bytes.size(), digits.data(), digits.size(), nullptr, nullptr,
                   nullptr);
  }
  End end(name);
  for (int ms = 0; ms < end_ms; ms += step_ms) end.step(ms, conversation);
  std::cout << end.transcript();
}

}  // namespace

int main(int argc, char** argv) {
  static randombytes_implementation fixed{
      .implementation_name = [] { return "fixed"; },
      .random = [] { return random_byte * std::uint32_t{0x01010101}; },
      .buf = [](void* bytes, std::size_t size) { std::memset(bytes, random_byte, size); }};
  randombytes_set_implementation(&fixed);
  const std::string mode = argc == 2 ? argv[1] : "";
  if (mode == "record") {
    record();
  } else if (mode == "client" || mode == "server") {
    replay_to(mode);
  } else {
    std::cerr << "usage: native_wire record|client|server\n";
    return 2;
  }
}
