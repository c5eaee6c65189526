#pragma once

#include "server/service.hpp"

#include <flockwire/motion/tracker.hpp>
#include <flockwire/native/server.hpp>

namespace flockwire::server {

inline constexpr std::string_view native_protocol_name = "native";

/// Keeps a native server and the World alike: it shows clients the other protocols' entities, and publishes and records
/// the clients' own. While there is no client it keeps no copies, and costs the other protocols nothing.
class NativeBridge final : private world::Observer {
 public:
  NativeBridge(Context& context, native::Server& server, const Endpoint& local);
  ~NativeBridge() override;
  NativeBridge(const NativeBridge&) = delete;
  NativeBridge& operator=(const NativeBridge&) = delete;

  void on_joined(const native::ClientInfo& client);
  void on_left(native::ClientId client);
  /// For appeared, updated and vanished.
  void on_entity(const native::Event& event, Time now);
  /// Takes back the entities for which `unwanted(const native::Entity&)` is true.
  void revoke_if(const std::function<bool(const native::Entity&)>& unwanted, Time now);

  /// The World's id of one entity of each client that has any.
  std::unordered_map<native::ClientId, world::EntityId> entity_by_client() const;
  std::size_t published() const { return published_.size(); }

 private:
  struct Shown {
    native::EntityId id{};
    world::Identity identity;
    /// Works out the velocities of a source that sends none.
    std::optional<motion::Tracker> tracker;
  };
  struct Published {
    world::EntityId id{};
    native::ClientId owner{};
    Time heard_at{};
    bool at_rest = false;
  };

  void on_update(const world::Entity& entity) override;
  void on_remove(const world::Entity& entity) override;

  void publish(const native::Entity& entity, const Kinematics& state, Time sampled_at, Time now);
  void withdraw(native::EntityId id, Time now);
  void repeat_resting(Time now);
  void record(native::EntityId id, const Published& published, bool removed, Time now);

  Context& context_;
  native::Server& server_;
  Endpoint local_;
  std::unordered_map<world::EntityId, Shown> shown_;
  std::unordered_map<native::EntityId, Published> published_;
  std::unordered_map<native::ClientId, Endpoint> addresses_;
  io::Timer rest_timer_;
};

}  // namespace flockwire::server
