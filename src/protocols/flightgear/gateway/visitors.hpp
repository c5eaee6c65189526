#pragma once

#include "protocols/flightgear/gateway/present/compensator.hpp"
#include "server/access/access.hpp"
#include "world/world.hpp"

#include <functional>

namespace flockwire::server::fg {

/// Shows the entities of other protocols to FlightGear, each as a pilot with a callsign of its own.
class Visitors {
 public:
  Visitors(const world::World& world, const Access& access, Roster& roster, Router& router, Compensator& compensator,
           const Settings& settings)
      : world_(world),
        access_(access),
        roster_(roster),
        router_(router),
        compensator_(compensator),
        settings_(settings) {}

  void on_update(const world::Track& entity);
  void on_remove(const world::Track& entity);
  /// Call when the settings have changed.
  void configure();
  void advance(Time now, DatagramSink& out);
  Time next_deadline() const;
  /// Frees the callsign of one that is shown. It gets another with its next message.
  void displace(const Pilot& shown);
  /// Updates of entities beyond `max_visitors`.
  std::uint64_t left_out() const { return left_out_; }

  /// Called when the world has brought the deadline forward.
  std::function<void()> wake;

 private:
  struct Visitor {
    Pilot* pilot = nullptr;
    /// The name that its callsign was made from.
    std::string name;
    bool has_news = false;
    /// Whether it is in `due_`.
    bool listed = false;
    Time next_allowed = Time::min();
    Time sent_at{};
    Duration interval = std::chrono::milliseconds{100};
  };

  void show(const world::Track& entity, Visitor& visitor, Time now, DatagramSink& out);
  void hide(Visitor& visitor);
  void sweep(Time now, DatagramSink& out);

  const world::World& world_;
  const Access& access_;
  Roster& roster_;
  Router& router_;
  Compensator& compensator_;
  const Settings& settings_;
  std::uint64_t left_out_ = 0;
  std::unordered_map<world::EntityId, Visitor> visitors_;
  std::vector<world::EntityId> due_;
  Time sweep_at_ = Time::min();
};

/// At most 7 letters, digits, `-` and `_`, as like `name` as `is_free` allows.
std::string make_callsign(std::string_view name, const std::function<bool(std::string_view)>& is_free);

}  // namespace flockwire::server::fg
