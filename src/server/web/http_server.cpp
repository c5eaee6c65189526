#include "server/web/http_server.hpp"

#include "base/core/text.hpp"
#include "io/process.hpp"

// Boost 1.74 uses std::exchange without including its header.
// clang-format off
#include <utility>
// clang-format on

#include <fmt/core.h>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include <algorithm>
#include <set>
#include <thread>

namespace flockwire::server::web {
namespace {

namespace net = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = net::ip::tcp;
using SteadyClock = std::chrono::steady_clock;

constexpr std::size_t handler_threads = 8;
/// The kernel would otherwise buffer megabytes for each client that does not read.
constexpr int send_buffer_bytes = 128 << 10;
constexpr Duration accept_retry_interval = std::chrono::milliseconds{20};

class HttpConnection;

/// What the connections of one server share.
struct HttpShared {
  HttpServer::Handler handler;
  HttpLimits limits;
  std::string security_policy;
  std::set<HttpConnection*> connections;
  net::thread_pool* handler_pool = nullptr;
};

/// One request and its reply. It lives for as long as an operation on it is pending.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  static constexpr SteadyClock::time_point not_idle = SteadyClock::time_point::max();

  HttpConnection(Tcp::socket socket, HttpShared& shared) : shared_(shared), stream_(std::move(socket)) {
    shared_.connections.insert(this);
  }
  ~HttpConnection() { shared_.connections.erase(this); }
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;

  void read_request() {
    stream_.expires_after(shared_.limits.idle_time);
    // The header is parsed only once it is whole, so that this buffer's limit bounds the parser's memory too.
    net::async_read_until(stream_, net::dynamic_buffer(header_, shared_.limits.header_bytes), "\r\n\r\n",
                          std::bind_front(&HttpConnection::on_request, shared_from_this()));
  }

  /// When the client last made progress, or `not_idle` while it is waiting for the handler.
  SteadyClock::time_point idle_since() const { return idle_since_; }

  void close() {
    shared_.connections.erase(this);
    stream_.close();
  }

 private:
  void on_request(beast::error_code error, std::size_t header_bytes) {
    if (error) return;
    parser_.header_limit(shared_.limits.header_bytes);
    // A body is never read, so its length is no reason to refuse the header.
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_.put(net::buffer(header_, header_bytes), error);
    const http::verb method = parser_.get().method();
    if (error || method == http::verb::unknown) {
      send({.status = 400});
    } else if (method != http::verb::get && method != http::verb::head) {
      response_.set(http::field::allow, "GET, HEAD");
      send({.status = 405});
    } else {
      idle_since_ = not_idle;
      net::post(*shared_.handler_pool, [self = shared_from_this()]() mutable {
        const auto target = self->parser_.get().target();
        Reply reply{.status = 500};
        try {
          reply = self->shared_.handler(percent_decode(std::string(target.substr(0, target.find_first_of("?#")))));
        } catch (const std::exception&) {
          // A page that cannot be made, as for lack of memory, must not end everyone's flight.
        }
        // The pointer is moved on, so that the connection is never destroyed on this thread.
        const auto executor = self->stream_.get_executor();
        net::post(executor, std::bind_front(&HttpConnection::send, std::move(self), std::move(reply)));
      });
    }
  }

  void send(const Reply& reply) {
    response_.result(static_cast<unsigned>(reply.status));
    response_.keep_alive(false);
    response_.set("Content-Security-Policy", shared_.security_policy);
    response_.set("X-Content-Type-Options", "nosniff");
    response_.set(http::field::cache_control, "no-cache");
    body_ = reply.body;
    response_.content_length(body_ ? body_->size() : 0);
    if (body_) response_.set(http::field::content_type, std::string(reply.content_type));
    if (body_ && parser_.get().method() != http::verb::head) response_.body() = {body_->data(), body_->size()};
    reply_deadline_ = SteadyClock::now() + shared_.limits.reply_time;
    write_more({}, 0);
  }

  void write_more(beast::error_code error, std::size_t /*bytes*/) {
    if (error || serializer_.is_done()) return;
    idle_since_ = SteadyClock::now();
    stream_.expires_at(std::min(idle_since_ + shared_.limits.idle_time, reply_deadline_));
    http::async_write_some(stream_, serializer_, std::bind_front(&HttpConnection::write_more, shared_from_this()));
  }

  HttpShared& shared_;
  beast::tcp_stream stream_;
  std::string header_;
  http::request_parser<http::empty_body> parser_;
  std::shared_ptr<const std::string> body_;
  http::response<http::span_body<const char>> response_;
  http::response_serializer<http::span_body<const char>> serializer_{response_};
  SteadyClock::time_point idle_since_ = SteadyClock::now();
  SteadyClock::time_point reply_deadline_;
};

}  // namespace

struct HttpServer::State {
  void listen(const Endpoint& where) {
    const Tcp::endpoint local(net::ip::make_address(to_string(where.address)), where.port);
    acceptor.open(local.protocol());
    acceptor.set_option(Tcp::acceptor::reuse_address(true));
    acceptor.set_option(Tcp::acceptor::send_buffer_size(send_buffer_bytes));
    if (local.address().is_v6()) acceptor.set_option(net::ip::v6_only(false));
    acceptor.bind(local);
    acceptor.listen();
  }

  void run() {
    io::lower_thread_priority();
    // The pool is made here so that its threads inherit this thread's priority.
    net::thread_pool pool(handler_threads);
    shared.handler_pool = &pool;
    accept();
    context.run();
  }

  void accept() { acceptor.async_accept(std::bind_front(&State::on_accept, this)); }

  void on_accept(beast::error_code error, Tcp::socket socket) {
    // Accepting fails for as long as the process is out of files, so it too is tried again only after a pause.
    if (error || !make_room()) {
      retry.expires_after(accept_retry_interval);
      retry.async_wait([this, waiting = std::move(socket)](beast::error_code) mutable {
        waiting.is_open() ? on_accept({}, std::move(waiting)) : accept();
      });
      return;
    }
    std::make_shared<HttpConnection>(std::move(socket), shared)->read_request();
    accept();
  }

  /// False if the connections are at their limit and all are waiting for the handler.
  bool make_room() {
    while (shared.connections.size() >= shared.limits.connections) {
      HttpConnection* oldest = std::ranges::min(shared.connections, {}, &HttpConnection::idle_since);
      if (oldest->idle_since() == HttpConnection::not_idle) return false;
      oldest->close();
    }
    return true;
  }

  HttpShared shared;
  net::io_context context{1};
  Tcp::acceptor acceptor{context};
  net::steady_timer retry{context};
  std::thread thread;
};

Result<std::unique_ptr<HttpServer>> HttpServer::open(const Endpoint& where, const std::string& image_origin,
                                                     Handler handler, HttpLimits limits) {
  limits.connections = std::min(limits.connections, io::open_file_limit() / 4);
  auto state = std::make_unique<State>();
  state->shared = {std::move(handler), limits, "default-src 'self'; img-src 'self' data: " + image_origin};
  try {
    state->listen(where);
  } catch (const boost::system::system_error& failure) {
    return Error{fmt::format("cannot listen on TCP {}: {}", to_string(where), failure.code().message())};
  }
  state->thread = std::thread(&State::run, state.get());
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(state)));
}

HttpServer::HttpServer(std::unique_ptr<State> state) : state_(std::move(state)) {}

std::uint16_t HttpServer::port() const {
  return state_->acceptor.local_endpoint().port();
}

HttpServer::~HttpServer() {
  state_->context.stop();
  state_->thread.join();
}

}  // namespace flockwire::server::web
