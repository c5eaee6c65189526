#pragma once

#include <flockwire/core/address.hpp>
#include <flockwire/core/time.hpp>

#include <functional>
#include <memory>

namespace flockwire::server::web {

struct Reply {
  int status = 200;
  std::string_view content_type;
  /// Shared, since many viewers get the same one.
  std::shared_ptr<const std::string> body;
};

struct HttpLimits {
  /// When there are this many, the one that has been idle longest is closed to make room. Connections also never take
  /// more than a quarter of the files that the process may open.
  std::size_t connections = 512;
  std::uint32_t header_bytes = 16384;
  /// How long a client may take to send its request, or go without reading any of the reply.
  Duration idle_time = std::chrono::seconds{2};
  /// How long a client may take to read the whole reply.
  Duration reply_time = std::chrono::seconds{30};
};

/// Answers one GET or HEAD request on each connection. One thread serves all the sockets, and a few others call the
/// handler, which may therefore block. They all have the lowest priority.
class HttpServer {
 public:
  using Handler = std::function<Reply(const std::string& path)>;

  /// Pages may load pictures from `image_origin`, and nothing else from anywhere but here.
  static Result<std::unique_ptr<HttpServer>> open(const Endpoint& where, const std::string& image_origin,
                                                  Handler handler, HttpLimits limits = {});
  /// Breaks off the requests in progress.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  std::uint16_t port() const;

 private:
  struct State;
  explicit HttpServer(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::server::web
