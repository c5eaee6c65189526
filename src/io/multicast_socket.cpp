#include <flockwire/io/multicast_socket.hpp>

#include "io/interface_choice.hpp"

#include <algorithm>

namespace flockwire::io {

struct MulticastSocket::State {
  static constexpr Duration rescan_interval = std::chrono::seconds{2};
  static constexpr std::size_t max_queued_bytes = 64 * 1024;

  State(EventLoop& event_loop, MulticastOptions given) : loop(event_loop), options(std::move(given)) {}

  Result<std::vector<Interface>> scan() const {
    const auto all = list_interfaces();
    return all ? choose_interfaces(*all, options.group.address, options.interface_name) : all;
  }

  /// This opens a new socket each time, because the system keeps counting memberships on interfaces that have gone.
  Result<> join(const std::vector<Interface>& wanted) {
    const Address& group = options.group.address;
    auto opened = UdpSocket::open(loop, {.bind = {group.is_v4() ? Address::any_v4() : Address{}, options.group.port},
                                         .share_port = true,
                                         .max_datagram = options.max_datagram,
                                         .buffer_bytes = options.buffer_bytes});
    if (!opened) return opened.error();
    std::vector<Interface> accepted;
    std::string refused;
    for (const Interface& nic : wanted) {
      if (const auto result = (*opened)->join_group(group, nic)) {
        accepted.push_back(nic);
      } else {
        refused += (refused.empty() ? "" : "; ") + result.error().message;
      }
    }
    if (accepted.empty()) return Error{refused};

    socket = std::move(*opened);
    socket->on_receive([this](std::span<const Received> batch, Time arrival) { deliver(batch, arrival); });
    scanned = wanted;
    joined = std::move(accepted);
    problem = std::move(refused);
    senders.clear();
    for (const Interface& nic : joined) {
      const auto same_network = [&](const Interface& sender) { return share_network(sender, nic, group); };
      if (std::none_of(senders.begin(), senders.end(), same_network)) senders.push_back(nic);
    }
    return {};
  }

  void rescan() {
    rescan_timer.set(now() + rescan_interval);
    const auto wanted = scan();
    if (wanted && *wanted == scanned) return;
    if (const Result<> result = wanted ? join(*wanted) : wanted.error(); !result) {
      if (result.error().message == problem) return;
      problem = result.error().message;
      scanned.clear();
      joined.clear();
      senders.clear();
    }
    if (changed) changed();
  }

  void deliver(std::span<const Received> batch, Time arrival) const {
    if (tap) {
      for (const Received& datagram : batch) tap(arrival, datagram.from, options.group, datagram.bytes);
    }
    if (handler) handler(batch, arrival);
  }

  void flush() {
    if (queued_sizes.empty()) return;
    for (const Interface& sender : senders) {
      // An interface that has just gone fails here, and the next scan reports it.
      if (!socket->send_multicast_via(sender, options.hops, &sender == senders.data())) continue;
      ByteView rest = queued;
      for (const std::size_t size : queued_sizes) {
        socket->send(options.group, rest.first(size));
        rest = rest.subspan(size);
      }
    }
    socket->flush();
    queued.clear();
    queued_sizes.clear();
  }

  EventLoop& loop;
  MulticastOptions options;
  std::unique_ptr<UdpSocket> socket;
  std::vector<Interface> scanned;
  std::vector<Interface> joined;
  /// The interfaces to send on: one of `joined` for each network.
  std::vector<Interface> senders;
  std::string problem;
  Bytes queued;
  std::vector<std::size_t> queued_sizes;
  UdpSocket::Handler handler;
  Tap tap;
  std::function<void()> changed;
  Node* node = nullptr;
  std::function<void()> advance_node;
  Timer rescan_timer{loop, [this] { rescan(); }};
  Timer flush_timer{loop, [this] { flush(); }};
  Timer node_timer{loop, [this] { advance_node(); }};
};

Result<std::unique_ptr<MulticastSocket>> MulticastSocket::open(EventLoop& loop, const MulticastOptions& options) {
  if (!options.group.address.is_multicast()) {
    return Error{to_string(options.group.address) + " is not a multicast group; those lie in 224.0.0.0/4 and ff00::/8"};
  }
  if (options.group.port == 0) return Error{"a multicast group needs a port from 1 to 65535"};
  auto state = std::make_unique<State>(loop, options);
  const auto wanted = state->scan();
  if (!wanted) return wanted.error();
  if (const auto joined = state->join(*wanted); !joined) return joined.error();
  state->rescan_timer.set(now() + State::rescan_interval);
  return std::unique_ptr<MulticastSocket>(new MulticastSocket(std::move(state)));
}

MulticastSocket::MulticastSocket(std::unique_ptr<State> state) : state_(std::move(state)) {}

MulticastSocket::~MulticastSocket() {
  flush();
}

void MulticastSocket::run(Node& node) {
  state_->node = &node;
  state_->advance_node = [this] {
    if (state_->socket && !state_->socket->catch_up()) return;
    state_->node->advance(now(), *this);
    flush();
    wake();
  };
  on_receive([this](std::span<const Received> batch, Time arrival) {
    for (const Received& datagram : batch) state_->node->receive(datagram.from, datagram.bytes, arrival, *this);
    state_->advance_node();
  });
  state_->node_timer.set(now());
}

void MulticastSocket::wake() {
  if (state_->node != nullptr) state_->node_timer.set(state_->node->next_deadline());
}

void MulticastSocket::on_receive(UdpSocket::Handler handler) {
  state_->handler = std::move(handler);
}

void MulticastSocket::set_tap(Tap tap) {
  state_->tap = std::move(tap);
}

void MulticastSocket::send(const Endpoint& to, ByteView datagram) {
  if (to != state_->options.group) {
    state_->socket->send(to, datagram);
    return;
  }
  if (state_->queued.size() + datagram.size() > State::max_queued_bytes) flush();
  if (state_->queued_sizes.empty()) state_->flush_timer.set(now());
  state_->queued.insert(state_->queued.end(), datagram.begin(), datagram.end());
  state_->queued_sizes.push_back(datagram.size());
}

void MulticastSocket::flush() {
  state_->flush();
}

const std::vector<Interface>& MulticastSocket::interfaces() const {
  return state_->joined;
}

std::string MulticastSocket::status() const {
  std::string nics;
  for (const Interface& nic : state_->joined) {
    nics += (nics.empty() ? "" : ", ") + describe_interface(nic, state_->options.group.address);
    if (std::find(state_->senders.begin(), state_->senders.end(), nic) == state_->senders.end()) {
      nics += " [listening only: same network]";
    }
  }
  return to_string(state_->options.group) + " on " + (nics.empty() ? "no interface" : nics) +
         (state_->problem.empty() ? "" : "; " + state_->problem);
}

void MulticastSocket::on_change(std::function<void()> handler) {
  state_->changed = std::move(handler);
}

}  // namespace flockwire::io
