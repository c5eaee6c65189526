#include "io/receive_queue.hpp"

#ifdef __linux__

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <memory>

namespace flockwire::io {
namespace {

/// Asks the kernel about one socket at a time, as `ss` does for all. See sock_diag(7).
class SocketDiagnostics {
 public:
  SocketDiagnostics() = default;
  ~SocketDiagnostics() { ::close(descriptor_); }
  SocketDiagnostics(const SocketDiagnostics&) = delete;
  SocketDiagnostics& operator=(const SocketDiagnostics&) = delete;

  std::optional<bool> has_waiting(const Endpoint& socket) const {
    if (!socket.address.is_v4() || !socket.address.is_loopback()) return std::nullopt;
    struct {
      nlmsghdr header;
      inet_diag_req_v2 body;
    } request{{.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
              {.sdiag_family = AF_INET, .sdiag_protocol = IPPROTO_UDP}};
    // The kernel looks for the socket that would get a datagram with this destination.
    inet_diag_sockid& id = request.body.id;
    id.idiag_dport = htons(socket.port);
    std::memcpy(&id.idiag_dst, socket.address.v4_bytes().data(), sizeof(Address::V4));
    id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
    struct {
      nlmsghdr header;
      inet_diag_msg body;
    } reply{};
    // The answer is ready when send() returns.
    const bool answered = ::send(descriptor_, &request, sizeof request, 0) > 0 &&
                          ::recv(descriptor_, &reply, sizeof reply, 0) == sizeof reply &&
                          reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    return answered ? std::optional(reply.body.idiag_rqueue > 0) : std::nullopt;
  }

 private:
  int descriptor_ = ::socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
};

}  // namespace

QueueProbe make_queue_probe() {
  return std::bind_front(&SocketDiagnostics::has_waiting, std::make_shared<SocketDiagnostics>());
}

}  // namespace flockwire::io

#else

flockwire::io::QueueProbe flockwire::io::make_queue_probe() {
  return [](const Endpoint& /*socket*/) { return std::nullopt; };
}

#endif
