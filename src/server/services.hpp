#pragma once

#include "server/service.hpp"

namespace flockwire::server {

/// All the services of one server. They start in the order in which they were added, and stop in reverse.
class Services {
 public:
  void add(std::unique_ptr<Service> service) { services_.push_back(std::move(service)); }

  /// Calls `method` on every service.
  template <class Method, class... Arguments>
  void each(Method method, Arguments&... arguments) const {
    for (const auto& service : services_) std::invoke(method, *service, arguments...);
  }

  /// Calls `method` on one service after another, until one fails.
  template <class Method>
  Result<> try_each(Method method) const {
    for (const auto& service : services_) {
      if (Result<> result = std::invoke(method, *service); !result) return result;
    }
    return {};
  }

  /// The file readers of all the services, as one.
  std::function<void(Config&)> file_reader() const {
    std::vector<std::function<void(Config&)>> readers;
    for (const auto& service : services_) {
      if (auto reader = service->file_reader()) readers.push_back(std::move(reader));
    }
    return [readers](Config& config) {
      for (const auto& reader : readers) reader(config);
    };
  }

  void stop() {
    while (!services_.empty()) services_.pop_back();
  }

 private:
  std::vector<std::unique_ptr<Service>> services_;
};

}  // namespace flockwire::server
