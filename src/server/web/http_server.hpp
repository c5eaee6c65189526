#pragma once

#include <flockwire/core/address.hpp>

#include <functional>
#include <memory>

namespace flockwire::server::web {

struct Reply {
  int status = 200;
  std::string_view content_type;
  /// Shared, since many viewers get the same one.
  std::shared_ptr<const std::string> body;
};

/// Answers GET requests from a few threads of the lowest priority.
class HttpServer {
 public:
  using Handler = std::function<Reply(const std::string& path)>;

  /// Pages may load pictures from `image_origin`, and nothing else from anywhere but here.
  static Result<std::unique_ptr<HttpServer>> open(const Endpoint& where, const std::string& image_origin,
                                                  Handler handler);
  /// Breaks off the requests in progress.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

 private:
  struct State;
  explicit HttpServer(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::server::web
