#pragma once

#include <flockwire/io/event_loop.hpp>

#include <httplib.h>
#include <poll.h>
#include <sys/socket.h>

namespace flockwire::server::web {

/// One viewer's connection. The library's own stream times each read and write, and so lets a viewer that trickles
/// bytes keep a thread, and make the request grow, for ever.
class ViewerStream final : public httplib::Stream {
 public:
  static constexpr std::size_t max_request_bytes = 16384;
  static constexpr Duration patience = std::chrono::seconds{2};
  static constexpr Duration longest_visit = std::chrono::seconds{30};

  /// It gives up once `stopping` is set.
  ViewerStream(socket_t socket, const std::atomic<bool>& stopping) : socket_(socket), stopping_(stopping) {}
  ~ViewerStream() override {
    ::shutdown(socket_, SHUT_RDWR);
    ::close(socket_);
  }
  ViewerStream(const ViewerStream&) = delete;
  ViewerStream& operator=(const ViewerStream&) = delete;

  /// False unless the request's whole head comes in time. No route takes a body.
  bool await_request() {
    const Time deadline = io::now() + patience;
    std::array<char, 4096> block{};
    while (request_.find("\r\n\r\n") == std::string::npos) {
      if (request_.size() >= max_request_bytes || !await(POLLIN, deadline)) return false;
      const ssize_t count = ::recv(socket_, block.data(), block.size(), MSG_DONTWAIT);
      if (count <= 0) return false;
      request_.append(block.data(), static_cast<std::size_t>(count));
    }
    return true;
  }

  bool is_readable() const override { return taken_ < request_.size(); }
  bool is_writable() const override { return await(POLLOUT, std::min(io::now() + patience, leave_by_)); }

  ssize_t read(char* into, std::size_t size) override {
    const std::size_t count = request_.copy(into, size, taken_);
    taken_ += count;
    return static_cast<ssize_t>(count);
  }
  ssize_t write(const char* from, std::size_t size) override {
    return is_writable() ? ::send(socket_, from, size, MSG_DONTWAIT | MSG_NOSIGNAL) : -1;
  }

  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  bool await(short events, Time deadline) const {
    constexpr int glance_ms = 100;
    pollfd wanted{socket_, events, 0};
    while (!stopping_ && io::now() < deadline) {
      if (::poll(&wanted, 1, glance_ms) > 0) return true;
    }
    return false;
  }

  socket_t socket_;
  const std::atomic<bool>& stopping_;
  Time leave_by_ = io::now() + longest_visit;
  std::string request_;
  std::size_t taken_ = 0;
};

}  // namespace flockwire::server::web
