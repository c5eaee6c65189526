// ReplyServer and its client, which streams.hpp declares.

#include "io/asio_context.hpp"
#include "io/streams.hpp"

#include <fmt/core.h>
#include <asio/basic_socket_acceptor.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/read.hpp>
#include <asio/read_until.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include <algorithm>
#include <cstring>
#include <deque>
#include <filesystem>

namespace flockwire::io {
namespace {

using Stream = asio::generic::stream_protocol;

constexpr std::size_t max_reply_connections = 64;
constexpr std::size_t max_request_bytes = 4096;
constexpr std::size_t max_reply_bytes = 256 << 20;
constexpr std::chrono::seconds max_exchange_time{10};
/// This is longer than the server's own limit, so that the server gives up first.
constexpr std::chrono::seconds reply_timeout{15};

Result<Stream::endpoint> local_endpoint(std::string path) {
  if (path.size() >= sizeof(asio::detail::sockaddr_un_type::sun_path)) {
    return Error{fmt::format("the path {} is too long for a socket", path)};
  }
  if (path.starts_with('@')) path[0] = '\0';
  return Stream::endpoint(asio::local::stream_protocol::endpoint(path));
}

/// An abstract socket of Linux has no permissions, so the peer's user is checked. Elsewhere the socket is a file, whose
/// permissions decide.
bool peer_is_trusted([[maybe_unused]] Stream::socket& socket) {
#ifdef __linux__
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == 0 || peer.uid == geteuid());
#else
  return true;
#endif
}

Address tcp_peer(const Stream::socket& socket) {
  asio::error_code error;
  const Stream::endpoint remote = socket.remote_endpoint(error);
  asio::ip::tcp::endpoint peer;
  if (!error) std::memcpy(peer.data(), remote.data(), std::min(remote.size(), peer.capacity()));
  return from_asio(peer.address());
}

/// A crash leaves a socket file that nobody listens on.
void remove_dead_socket(asio::io_context& io, const std::string& path, const Stream::endpoint& endpoint) {
  std::error_code error;
  if (!std::filesystem::is_socket(path, error)) return;
  Stream::socket(io).connect(endpoint, error);
  if (error == asio::error::connection_refused) std::filesystem::remove(path, error);
}

/// One connection. It lives for as long as an operation on it is pending.
struct Exchange : std::enable_shared_from_this<Exchange> {
  explicit Exchange(Stream::socket accepted) : socket(std::move(accepted)), deadline(socket.get_executor()) {}

  void limit_time() {
    deadline.expires_after(max_exchange_time);
    deadline.async_wait([weak = weak_from_this()](const asio::error_code& /*error*/) {
      if (const auto self = weak.lock()) self->close();
    });
  }

  void answer(ReplyServer::Reply text) {
    reply = std::move(text);
    asio::async_write(socket, asio::buffer(*reply), [self = shared_from_this()](asio::error_code error, std::size_t) {
      self->reply.reset();
      self->socket.shutdown(Stream::socket::shutdown_send, error);
      // Closing with unread input would reset the connection, and the peer could lose the end of the reply.
      asio::async_read(self->socket, asio::dynamic_buffer(self->request, max_request_bytes),
                       [self](const asio::error_code& /*error*/, std::size_t /*size*/) {});
    });
  }

  void close() {
    asio::error_code ignored;
    socket.close(ignored);
  }

  Stream::socket socket;
  asio::steady_timer deadline;
  std::string request;
  ReplyServer::Reply reply;
};

}  // namespace

struct ReplyServer::State : std::enable_shared_from_this<State> {
  explicit State(asio::io_context& io) : acceptor(io), pause(io) {}

  asio::error_code listen(const Stream::endpoint& endpoint) {
    asio::error_code error;
    acceptor.bind(endpoint, error);
    if (!error && !file.empty()) {
      std::filesystem::permissions(file, std::filesystem::perms::owner_all, error);
    }
    if (!error) acceptor.listen(asio::socket_base::max_listen_connections, error);
    if (!error) accept();
    return error;
  }

  void accept() {
    acceptor.async_accept([self = shared_from_this()](const asio::error_code& error, Stream::socket socket) {
      if (!self->acceptor.is_open()) return;
      if (!error) self->serve(std::move(socket));
      // The pause bounds what a flood of connections can take from the loop, and outlasts a lack of descriptors.
      self->pause.expires_after(std::chrono::milliseconds{error ? 100 : 1});
      self->pause.async_wait([self](const asio::error_code& /*error*/) { self->accept(); });
    });
  }

  void serve(Stream::socket socket) {
    const Reply reply = on_request ? nullptr : on_connection(tcp_peer(socket));
    if (on_request ? !peer_is_trusted(socket) : !reply) return;
    std::erase_if(exchanges, [](const auto& exchange) { return exchange.expired(); });
    if (exchanges.size() >= max_reply_connections) {
      exchanges.front().lock()->close();
      exchanges.pop_front();
    }
    const auto exchange = std::make_shared<Exchange>(std::move(socket));
    exchanges.push_back(exchange);
    exchange->limit_time();
    if (!on_request) return exchange->answer(reply);
    asio::async_read_until(exchange->socket, asio::dynamic_buffer(exchange->request, max_request_bytes), '\n',
                           [self = shared_from_this(), exchange](const asio::error_code& error, std::size_t size) {
                             if (error || !self->acceptor.is_open()) return;
                             self->on_request(exchange->request.substr(0, size - 1), [exchange](std::string text) {
                               exchange->answer(std::make_shared<const std::string>(std::move(text)));
                             });
                           });
  }

  asio::basic_socket_acceptor<Stream> acceptor;
  asio::steady_timer pause;
  /// A TCP server has the first, and a local one the second.
  Handler on_connection;
  RequestHandler on_request;
  std::string file;
  std::deque<std::weak_ptr<Exchange>> exchanges;
};

Result<std::unique_ptr<ReplyServer>> ReplyServer::open_tcp(EventLoop& loop, const Endpoint& bind, Handler handler) {
  auto state = std::make_shared<State>(loop.context().asio);
  state->on_connection = std::move(handler);
  asio::error_code error;
  const asio::ip::address address = open_for<asio::ip::tcp>(state->acceptor, bind.address, error);
  if (!error) state->acceptor.set_option(asio::socket_base::reuse_address(true), error);
  if (!error) error = state->listen(asio::ip::tcp::endpoint(address, bind.port));
  if (error) return Error{fmt::format("cannot listen on TCP {}: {}", to_string(bind), error.message())};
  return std::unique_ptr<ReplyServer>(new ReplyServer(std::move(state)));
}

Result<std::unique_ptr<ReplyServer>> ReplyServer::open_local(EventLoop& loop, const std::string& path,
                                                             RequestHandler handler) {
  const auto endpoint = local_endpoint(path);
  if (!endpoint) return endpoint.error();
  auto state = std::make_shared<State>(loop.context().asio);
  state->on_request = std::move(handler);
  asio::error_code error;
  if (!path.starts_with('@')) {
    state->file = path;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), error);
    remove_dead_socket(loop.context().asio, path, *endpoint);
  }
  state->acceptor.open(endpoint->protocol(), error);
  if (!error) error = state->listen(*endpoint);
  if (error) return Error{fmt::format("cannot listen on the local socket {}: {}", path, error.message())};
  return std::unique_ptr<ReplyServer>(new ReplyServer(std::move(state)));
}

ReplyServer::ReplyServer(std::shared_ptr<State> state) : state_(std::move(state)) {}

ReplyServer::~ReplyServer() {
  asio::error_code ignored;
  state_->acceptor.close(ignored);
  if (!state_->file.empty()) std::filesystem::remove(state_->file, ignored);
}

std::string default_local_socket(const std::string& name, [[maybe_unused]] const std::string& folder) {
#ifdef __linux__
  return '@' + name;
#else
  return (std::filesystem::path(folder) / name).string();
#endif
}

Result<std::string> ask_local(const std::string& path, std::string_view request) {
  const auto endpoint = local_endpoint(path);
  if (!endpoint) return endpoint.error();
  asio::io_context io;
  Stream::socket socket(io);
  asio::error_code error;
  socket.connect(*endpoint, error);
  if (error) return Error{fmt::format("cannot connect to {}: {}", path, error.message())};
  asio::write(socket, asio::buffer(std::string(request) + '\n'), error);
  std::string reply;
  error = asio::error::timed_out;
  asio::async_read(socket, asio::dynamic_buffer(reply, max_reply_bytes),
                   [&](const asio::error_code& outcome, std::size_t /*size*/) { error = outcome; });
  io.run_for(reply_timeout);
  if (error == asio::error::eof && !reply.empty()) return reply;
  if (error == asio::error::timed_out) return Error{fmt::format("{} does not answer", path)};
  return Error{fmt::format("{} hung up; it answers only the user that it runs as, and root", path)};
}

}  // namespace flockwire::io
