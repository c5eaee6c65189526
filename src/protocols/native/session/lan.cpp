// Searches for servers on the LAN, and answers such searches.

#include "protocols/native/discovery.hpp"
#include "protocols/native/session/plumbing.hpp"

#include <algorithm>

namespace flockwire::session {
namespace {

constexpr std::size_t max_found = 256;
/// A search is repeated, since multicast over radio is often lost.
constexpr int searches_sent = 3;

/// Calls `ask(socket, search)` a few times during `wait`, and collects the offers.
template <class Ask>
Result<std::vector<FoundServer>> collect_offers(Duration wait, std::size_t enough, const Ask& ask) {
  io::EventLoop loop;
  const auto socket = open_client_socket(loop, native::search_group);
  if (!socket) return socket.error();
  const native::Token token = native::random_bytes<sizeof(native::Token)>();
  std::vector<FoundServer> found;
  (*socket)->on_receive([&](std::span<const io::Received> batch, Time /*now*/) {
    for (const io::Received& datagram : batch) {
      const auto offer = native::read_offer(datagram.bytes, token);
      if (!offer || found.size() == enough) continue;
      const auto same = [&](const FoundServer& known) {
        return known.key == offer->key && known.address.port == datagram.from.port;
      };
      if (std::any_of(found.begin(), found.end(), same)) continue;
      found.push_back(
          {datagram.from, offer->name, offer->key, offer->needs_secret, offer->clients, offer->max_clients});
    }
    if (found.size() == enough) loop.stop();
  });
  for (int i = 0; i < searches_sent && !loop.stopped(); ++i) {
    ask(**socket, native::make_search(token));
    loop.run(io::now() + wait / searches_sent);
  }
  return found;
}

}  // namespace

Result<std::vector<FoundServer>> find_servers(Duration wait) {
  const auto interfaces = io::list_interfaces();
  if (!interfaces) return interfaces.error();
  return collect_offers(wait, max_found, [&](io::UdpSocket& socket, ByteView search) {
    for (const io::Interface& via : *interfaces) {
      if ((via.multicast || via.loopback) && socket.send_multicast_via(via, 1))
        socket.send(native::search_group, search);
    }
    socket.flush();
  });
}

bool server_answers_at(const Endpoint& address, Duration wait) {
  const auto found =
      collect_offers(wait, 1, [&](io::UdpSocket& socket, ByteView search) { socket.send(address, search); });
  return found && !found->empty();
}

Result<std::unique_ptr<io::MulticastSocket>> answer_searches(io::EventLoop& loop, Node& server, io::UdpSocket& socket) {
  if (socket.local().address.is_loopback()) return std::unique_ptr<io::MulticastSocket>();
  auto group = io::MulticastSocket::open(loop, {.group = native::search_group, .max_datagram = native::request_bytes});
  if (!group) return group;
  (*group)->on_receive([&server, &socket](std::span<const io::Received> batch, Time now) {
    for (const io::Received& datagram : batch) {
      const auto envelope = native::open_envelope(datagram.bytes);
      if (envelope && envelope->kind == native::DatagramKind::search)
        server.receive(datagram.from, datagram.bytes, now, socket);
    }
  });
  return group;
}

}  // namespace flockwire::session
