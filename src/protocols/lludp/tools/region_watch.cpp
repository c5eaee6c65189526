#include "protocols/lludp/tools/region_watch.hpp"

#include <fmt/core.h>

namespace flockwire::tools {
namespace {

constexpr std::size_t max_region_feeds = 32;

Vec3 region_corner_m(std::uint64_t handle) {
  return {static_cast<double>(handle >> 32), static_cast<double>(handle & 0xffffffff), 0};
}

}  // namespace

class RegionWatch::Forwarder final : public lludp::SceneListener {
 public:
  Forwarder(RegionWatch& watch, const Feed& feed, world::Gateway& gateway, Time now)
      : watch_(watch), feed_(feed), gateway_(gateway), now_(now) {}

  void update(const lludp::SceneObject& object) override {
    // A server says nothing while an object keeps to its course, and ends its life with a kill.
    constexpr Duration silence = std::chrono::hours{24};
    const std::uint64_t handle = feed_.scene.region_handle();
    if (!watch_.origin_handle_) watch_.origin_handle_ = handle;
    // Local ids are unique only within a region.
    const std::string id =
        std::to_string(object.local_id) + (feed_.number > 1 ? "/" + std::to_string(feed_.number) : "");
    world::Description description{
        .name = object.name.empty() ? std::string_view(id) : object.name,
        .model = object.is_avatar ? "avatar" : "object",
        .handle = id,
        .traits = {.on_globe = false, .tracking = {.trust = motion::Trust::everything}, .lifetime = silence}};
    if (!object.orbits) description.traits.tracking.coast = silence;
    world::Update update{object.sample, now_};
    update.sample.state.position_m += region_corner_m(handle) - region_corner_m(*watch_.origin_handle_);
    gateway_.publish(key_of(object.local_id), description, update, now_);
  }

  void remove(std::uint32_t local_id) override { gateway_.withdraw(key_of(local_id)); }

 private:
  world::Key key_of(std::uint32_t local_id) const { return feed_.number << 32 | local_id; }

  RegionWatch& watch_;
  const Feed& feed_;
  world::Gateway& gateway_;
  Time now_;
};

void RegionWatch::observe(const capture::Datagram& datagram, const lludp::Packet& packet, world::Gateway& gateway) {
  const schema::Message* message = lludp::builtin_template().find_wire_id(packet.wire_id);
  const std::string_view name = message != nullptr ? message->name : "";
  if (name == "CloseCircuit" || name == "DisableSimulator" || name == "LogoutReply" || name == "KickUser" ||
      (name == "UseCircuitCode" && !packet.resent)) {
    close(datagram.from, datagram.to, gateway);
    close(datagram.to, datagram.from, gateway);
    return;
  }
  auto found = feeds_.find({datagram.from, datagram.to});
  if (found == feeds_.end()) {
    if (name.find("ObjectUpdate") == std::string_view::npos) return;
    if (feeds_.size() >= max_region_feeds) {
      ++over_limit_;
      return;
    }
    found = feeds_.try_emplace({datagram.from, datagram.to}).first;
    found->second.number = ++feeds_seen_;
  }
  found->second.sequence.add(packet.sequence);
  Forwarder forwarder(*this, found->second, gateway, datagram.time);
  found->second.scene.receive(packet, datagram.time, forwarder);
}

void RegionWatch::close(const Endpoint& server, const Endpoint& client, world::Gateway& gateway) {
  const auto found = feeds_.find({server, client});
  if (found == feeds_.end()) return;
  Forwarder forwarder(*this, found->second, gateway, {});
  unplaced_earlier_ += found->second.scene.unplaced();
  found->second.scene.clear(forwarder);
  refused_earlier_ += found->second.scene.refused();
  feeds_.erase(found);
}

std::optional<double> RegionWatch::loss(world::Key entity) const {
  for (const auto& [path, feed] : feeds_) {
    if (feed.number == entity >> 32) return feed.sequence.loss();
  }
  return std::nullopt;
}

void RegionWatch::add_warnings(std::vector<std::string>& lines) const {
  warn_of(
      over_limit_,
      fmt::format("LLUDP packets were left out, because at most {} circuits are followed at once", max_region_feeds),
      lines);
  std::uint64_t refused = refused_earlier_;
  for (const auto& [path, feed] : feeds_) refused += feed.scene.refused();
  warn_of(refused,
          fmt::format("object updates were left out as malformed, or because a region has at most {} objects",
                      lludp::Scene::max_objects),
          lines);
  std::uint64_t unplaced = unplaced_earlier_;
  for (const auto& [path, feed] : feeds_) unplaced += feed.scene.unplaced();
  warn_of(unplaced, "objects were left out, because the capture lacks a parent of theirs or they have over 8 ancestors",
          lines);
}

}  // namespace flockwire::tools
