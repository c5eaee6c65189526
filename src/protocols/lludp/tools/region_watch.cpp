#include "protocols/lludp/tools/region_watch.hpp"

namespace flockwire::tools {
namespace {

constexpr std::size_t max_region_feeds = 32;

Vec3 region_corner_m(std::uint64_t handle) {
  return {static_cast<double>(handle >> 32), static_cast<double>(handle & 0xffffffff), 0};
}

}  // namespace

class RegionWatch::Forwarder final : public lludp::SceneListener {
 public:
  Forwarder(RegionWatch& watch, const Feed& feed, EntitySink& entities)
      : watch_(watch), feed_(feed), entities_(entities) {}

  void update(const lludp::SceneObject& object) override {
    // A server says nothing while an object keeps to its course, and ends its life with a kill.
    constexpr Duration silence = std::chrono::hours{24};
    const std::uint64_t handle = feed_.scene.region_handle();
    if (!watch_.origin_handle_) watch_.origin_handle_ = handle;
    const std::string id = id_of(object.local_id);
    Sighting sighting{.id = id,
                      .label = object.name.empty() ? std::string_view(id) : object.name,
                      .model = object.is_avatar ? "avatar" : "object",
                      .sample = object.sample,
                      .on_globe = false,
                      .tracking = {.trust = motion::Trust::everything},
                      .lifetime = silence};
    sighting.sample.state.position_m += region_corner_m(handle) - region_corner_m(*watch_.origin_handle_);
    if (!object.orbits) sighting.tracking.coast = silence;
    entities_.update(sighting);
  }

  void remove(std::uint32_t local_id) override { entities_.remove(id_of(local_id)); }

 private:
  std::string id_of(std::uint32_t local_id) const { return std::to_string(local_id) + feed_.id_suffix; }

  RegionWatch& watch_;
  const Feed& feed_;
  EntitySink& entities_;
};

void RegionWatch::observe(const capture::Datagram& datagram, const lludp::Packet& packet, EntitySink& entities) {
  const schema::Message* message = lludp::builtin_template().find_wire_id(packet.wire_id);
  const std::string_view name = message != nullptr ? message->name : "";
  if (name == "CloseCircuit" || name == "DisableSimulator" || name == "LogoutReply" || name == "KickUser" ||
      (name == "UseCircuitCode" && !packet.resent)) {
    close(datagram.from, datagram.to, entities);
    close(datagram.to, datagram.from, entities);
    return;
  }
  auto found = feeds_.find({datagram.from, datagram.to});
  if (found == feeds_.end()) {
    if (name.find("ObjectUpdate") == std::string_view::npos || feeds_.size() >= max_region_feeds) return;
    found = feeds_.try_emplace({datagram.from, datagram.to}).first;
    if (++feeds_seen_ > 1) found->second.id_suffix = "/" + std::to_string(feeds_seen_);
  }
  Forwarder forwarder(*this, found->second, entities);
  found->second.scene.receive(packet, datagram.time, forwarder);
}

void RegionWatch::close(const Endpoint& server, const Endpoint& client, EntitySink& entities) {
  const auto found = feeds_.find({server, client});
  if (found == feeds_.end()) return;
  Forwarder forwarder(*this, found->second, entities);
  found->second.scene.clear(forwarder);
  feeds_.erase(found);
}

}  // namespace flockwire::tools
