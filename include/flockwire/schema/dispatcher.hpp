#pragma once

#include <flockwire/schema/plain.hpp>

#include <functional>
#include <unordered_map>

namespace flockwire::schema {

/// Decodes plain bodies into generated structs and calls the handler for each type. `Context` is what handlers get
/// before the message, such as its sender. Each handler's struct is reused, so it lives only for the call.
template <class... Context>
class Dispatcher {
 public:
  /// Replaces the handler that `M` had. A handler must not replace itself.
  template <GeneratedMessage M, std::invocable<Context..., const M&> Handler>
  void on(Handler handler) {
    routes_[M::description.wire_id] = [message = M{}, handler = std::move(handler)](
                                          ByteView body, Context... context) mutable -> Result<bool, Fault> {
      if (const auto decoded = decode(body, message); !decoded) return decoded.error();
      handler(context..., std::as_const(message));
      return true;
    };
  }

  /// Whether there was a handler.
  Result<bool, Fault> dispatch(std::uint32_t wire_id, ByteView body, Context... context) {
    const auto route = routes_.find(wire_id);
    if (route == routes_.end()) return false;
    return route->second(body, context...);
  }

 private:
  std::unordered_map<std::uint32_t, std::function<Result<bool, Fault>(ByteView, Context...)>> routes_;
};

}  // namespace flockwire::schema
