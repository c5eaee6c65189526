#include "tools/replay/transmit.hpp"

#include "tools/replay/read_ahead.hpp"

#include <fmt/core.h>

#include <map>

namespace flockwire::tools {
namespace {

class Transmitter {
 public:
  Transmitter(Player player, const Endpoint& to, std::optional<io::Interface> via)
      : player_(std::move(player), true), to_(to), via_(std::move(via)) {}

  Result<std::uint64_t> run() {
    loop_.stop_on_interrupt();
    // The player reads a second ahead. The start leaves it time for that, so that the first packets are not late.
    const Time start = io::now() + std::chrono::milliseconds{100};
    player_.begin(start, midnight_before(start));
    send_due();
    loop_.run();
    if (!outcome_) return outcome_.error();
    if (const auto played = player_.outcome(); !played) return played.error();
    if (sockets_.empty() && player_.next_time() == never) return nothing_to_play();
    io::UdpCounters total;
    for (const auto& socket : sockets_) {
      total.sent += socket->counters().sent;
      total.send_failures += socket->counters().send_failures;
    }
    if (total.send_failures == 0) return total.sent;
    return Error{fmt::format("the system refused to send {} of {} datagrams to {}; is there a route to it?",
                             total.send_failures, total.sent + total.send_failures, to_string(to_))};
  }

 private:
  /// This is under the usual limit on open files. Further sources share sockets.
  static constexpr std::size_t max_sockets = 900;
  /// The loop gets a turn after this many datagrams, so that an interrupt is noticed.
  static constexpr int max_burst = 256;

  Result<io::UdpSocket*> socket_for(const std::string& source) {
    const auto [entry, added] = socket_of_.try_emplace(source, socket_of_.size() % max_sockets);
    if (added && socket_of_.size() == max_sockets + 1) {
      player_.warn(fmt::format("at most {} sockets are opened, so further senders share them", max_sockets));
    }
    const std::size_t index = entry->second;
    if (index == sockets_.size()) {
      // Nothing is read from it, so its buffers can be tiny.
      auto opened = io::UdpSocket::open(loop_, {.bind = io::any_port_toward(to_), .max_datagram = 0});
      if (!opened) return opened.error();
      constexpr int hops = 8;
      if (const auto chosen = via_ ? (*opened)->send_multicast_via(*via_, hops) : Result<>{}; !chosen)
        return chosen.error();
      sockets_.push_back(std::move(*opened));
    }
    return sockets_[index].get();
  }

  void send_due() {
    for (int burst = 0; burst < max_burst && outcome_ && player_.next_time().value_or(never) <= io::now(); ++burst) {
      const Player::Outgoing datagram = player_.take();
      if (const auto socket = socket_for(datagram.source)) {
        (*socket)->send(to_, datagram.bytes);
        (*socket)->flush();
      } else {
        outcome_ = socket.error();
      }
    }
    const Time next = player_.next_time().value_or(io::now() + ReadAhead::retry_interval);
    timer_.set(next);
    if (!outcome_ || next == never) loop_.stop();
  }

  ReadAhead player_;
  Endpoint to_;
  std::optional<io::Interface> via_;
  io::EventLoop loop_;
  io::Timer timer_{loop_, [this] { send_due(); }};
  std::vector<std::unique_ptr<io::UdpSocket>> sockets_;
  std::map<std::string, std::size_t> socket_of_;
  Result<> outcome_;
};

}  // namespace

Result<std::uint64_t> transmit(Player player, const Endpoint& to, const std::string& interface_name) {
  if (interface_name.empty()) return Transmitter(std::move(player), to, std::nullopt).run();
  const auto all = io::list_interfaces();
  if (!all) return all.error();
  std::string known;
  for (const io::Interface& candidate : *all) {
    if (candidate.name == interface_name) return Transmitter(std::move(player), to, candidate).run();
    known += ' ' + candidate.name;
  }
  return Error{fmt::format("there is no interface '{}'; there are:{}", interface_name, known)};
}

}  // namespace flockwire::tools
