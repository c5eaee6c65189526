#include "server/web/http_server.hpp"

#include "base/core/files.hpp"
#include "io/thread_priority.hpp"
#include "server/web/viewer_stream.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <semaphore>

namespace flockwire::server::web {
namespace {

constexpr std::size_t worker_count = 16;
constexpr std::ptrdiff_t max_connections = 64;

/// The library's pool accepts without limit, which would let viewers use up the process's open files.
class BoundedPool final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> connection) override {
    room_.acquire();
    pool_.enqueue([this, connection = std::move(connection)] {
      connection();
      room_.release();
    });
  }
  void shutdown() override { pool_.shutdown(); }

 private:
  std::counting_semaphore<max_connections> room_{max_connections};
  httplib::ThreadPool pool_{worker_count};
};

/// Answers one request on each connection, since an idle one would hold a worker.
class BoundedServer final : public httplib::Server {
 public:
  std::atomic<bool> stopping = false;

 private:
  bool process_and_close_socket(socket_t socket) override {
    ViewerStream stream(socket, stopping);
    bool closed = false;
    const auto whole_bodies_only = [](httplib::Request& request) { request.ranges.clear(); };
    return stream.await_request() && process_request(stream, true, closed, whole_bodies_only);
  }
};

void fill_response(const Reply& reply, httplib::Response& response) {
  response.status = reply.status;
  if (reply.body->empty()) return;
  // Through a provider the body is neither copied nor compressed for each viewer.
  response.set_content_provider(reply.body->size(), std::string(reply.content_type),
                                [body = reply.body](std::size_t offset, std::size_t size, httplib::DataSink& sink) {
                                  return offset <= body->size() && size <= body->size() - offset &&
                                         sink.write(&(*body)[offset], size);
                                });
}

}  // namespace

struct HttpServer::State {
  BoundedServer server;
  std::thread listener;
  std::atomic<bool> ended = false;
};

Result<std::unique_ptr<HttpServer>> HttpServer::open(const Endpoint& where, const std::string& image_origin,
                                                     Handler handler) {
  auto state = std::make_unique<State>();
  httplib::Server& server = state->server;
  server.new_task_queue = [] { return new BoundedPool; };
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, reinterpret_cast<const char*>(&on), sizeof on);
  });
  server.set_default_headers(
      {{"Content-Security-Policy", fmt::format("default-src 'self'; img-src 'self' data: {}", image_origin)},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-cache"}});
  server.set_pre_routing_handler(
      [handler = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
        if (request.method == "GET" || request.method == "HEAD") {
          fill_response(handler(request.path), response);
        } else {
          response.status = 405;
          response.set_header("Allow", "GET, HEAD");
        }
        return httplib::Server::HandlerResponse::Handled;
      });
  if (!server.bind_to_port(to_string(where.address), where.port)) {
    return Error{fmt::format("cannot listen on TCP {}: {}", to_string(where), last_system_error())};
  }
  state->listener = std::thread([running = state.get()] {
    io::lower_thread_priority();
    running->server.listen_after_bind();
    running->ended = true;
  });
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(state)));
}

HttpServer::HttpServer(std::unique_ptr<State> state) : state_(std::move(state)) {}

HttpServer::~HttpServer() {
  // stop() does nothing until the listener has got going.
  while (!state_->server.is_running() && !state_->ended) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  state_->server.stopping = true;
  state_->server.stop();
  state_->listener.join();
}

}  // namespace flockwire::server::web
