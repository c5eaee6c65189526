#pragma once

#include "server/service.hpp"

#include <flockwire/native/server.hpp>

namespace flockwire::server {

inline constexpr std::string_view native_protocol_name = "native";

/// The native protocol's gateway: it shows clients the world's visitors, and publishes and records the clients' own
/// entities. While there is no client it keeps no copies, and costs the other protocols nothing.
class NativeBridge final : private world::Gateway {
 public:
  NativeBridge(Context& context, native::Server& server, const Endpoint& local);

  void on_joined(const native::ClientInfo& client);
  void on_left(native::ClientId client);
  /// For appeared, updated and vanished.
  void on_entity(const native::Event& event, Time now);
  /// Takes back the entities for which `unwanted(const native::Entity&)` is true.
  void revoke_if(const std::function<bool(const native::Entity&)>& unwanted, Time now);

  /// The World's id of one entity of each client that has any.
  std::unordered_map<native::ClientId, world::EntityId> entity_by_client() const;
  using Gateway::published_count;

 private:
  struct Visitor {
    native::EntityId id{};
    /// As the native server has it.
    world::Identity identity;
  };
  struct Owned {
    native::ClientId owner{};
    Endpoint address;
    std::string source;
    Time recorded_until{};
  };

  void on_update(const world::Track& entity) override;
  void on_remove(const world::Track& entity) override;
  void revoke(native::EntityId id, Time now);
  void record_resting(Time now);
  void record(native::EntityId id, Owned& owned, bool removed, Time now);

  Context& context_;
  native::Server& server_;
  Endpoint local_;
  std::unordered_map<world::EntityId, Visitor> visitors_;
  std::unordered_map<native::EntityId, Owned> owned_;
  std::unordered_map<native::ClientId, Endpoint> addresses_;
  io::Timer rest_timer_;
};

}  // namespace flockwire::server
