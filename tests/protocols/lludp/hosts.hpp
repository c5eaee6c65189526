#pragma once

#include "base/core/text.hpp"

#include <flockwire/io/virtual_network.hpp>
#include <flockwire/lludp/host.hpp>
#include <lludp_builtin.hpp>

#include <gmock/gmock.h>

#include <map>

namespace flockwire::lludp {

using namespace std::chrono_literals;

inline constexpr Endpoint server_at{Address::v4({192, 0, 2, 1}), 13000};
inline constexpr Endpoint client_at{Address::v4({192, 0, 2, 2}), 50000};
inline constexpr Credentials login{0x0a0b0c0d, {{0x11}}, {{0x22}}};

/// A host that writes down its events.
struct Party {
  explicit Party(HostOptions options = {}, const schema::Template& messages = builtin_template()) {
    HostEvents events;
    events.admit = [this](const Endpoint&, const Credentials& offered) {
      return offered.session_id == login.session_id ? admission : Admission::refused;
    };
    events.opened = [this](const Endpoint&) { log.emplace_back("opened"); };
    events.joined = [this](const Endpoint&, const Region& joined) {
      log.emplace_back("joined");
      region = joined;
    };
    events.message = [this](const Incoming& incoming) { names.emplace_back(incoming.message.name); };
    events.settled = [this](const Endpoint&, MessageId id, bool acknowledged) {
      EXPECT_TRUE(fates.emplace(id, acknowledged).second) << "settled twice: " << id;
    };
    events.closed = [this](const Endpoint&, CloseReason reason) { closed.push_back(reason); };
    events.warning = [this](const Endpoint&, std::string_view text) { warnings.emplace_back(text); };
    host = *Host::create(messages, std::move(options), std::move(events));
    host->on<builtin::ChatFromViewer>(
        [this](const Endpoint&, const builtin::ChatFromViewer& chat) { channels.push_back(chat.chat_data.channel); });
  }

  Result<MessageId> chat(const Endpoint& to, int channel, Delivery delivery = Delivery::reliable,
                         std::size_t size = 5) const {
    return host->send(to, builtin::ChatFromViewer{{}, {std::string(size, 'c'), 1, channel}}, delivery);
  }
  std::size_t acknowledged() const {
    return static_cast<std::size_t>(std::count_if(fates.begin(), fates.end(), [](auto fate) { return fate.second; }));
  }
  const HostCounters& counters() const { return host->counters(); }

  std::unique_ptr<Host> host;
  Admission admission = Admission::untrusted;
  std::vector<std::string> log;
  std::vector<std::string> names;
  std::vector<int> channels;
  std::map<MessageId, bool> fates;
  std::vector<CloseReason> closed;
  std::vector<std::string> warnings;
  Region region;
};

/// A server fed with bytes written out in the test, on a circuit that UseCircuitCode number 1 has opened.
struct ScriptedServer final : Party, DatagramSink {
  static constexpr std::string_view use_circuit_code =
      "ffff0003 0d0c0b0a 11000000000000000000000000000000 22000000000000000000000000000000";

  explicit ScriptedServer(HostOptions options = {}, const schema::Template& messages = builtin_template())
      : Party(std::move(options), messages) {
    feed("40 00000001 00" + std::string(use_circuit_code));
    greeting = wait(100ms);
    names.clear();
  }

  void send(const Endpoint& /*to*/, ByteView datagram) override { sent.push_back(to_hex(datagram)); }
  void feed(const std::string& hex, const Endpoint& from = client_at) {
    host->receive(from, *from_hex(hex), now, *this);
  }

  /// All that has been sent by the end of `span`.
  std::vector<std::string> wait(Duration span) {
    const Time end = now + span;
    while (host->next_deadline() <= end) {
      now = std::max(now, host->next_deadline());
      host->advance(now, *this);
    }
    now = end;
    return std::exchange(sent, {});
  }

  Time now{};
  std::vector<std::string> sent;
  std::vector<std::string> greeting;
};

}  // namespace flockwire::lludp
