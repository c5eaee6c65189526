#pragma once

#include <flockwire/motion/tracker.hpp>
#include <flockwire/world/entity.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace flockwire::world {

class Gateway;

/// A gateway's own number for one of its entities.
using Key = std::uint64_t;

/// How an entity is shared with the other servers of a cluster.
enum class Sharing : std::uint8_t {
  /// Its updates are sent as the world has them.
  by_world,
  /// Its gateway sends its own messages.
  by_gateway,
  /// It is another server's.
  none,
  /// It is another server's, and known only from that one's slow summary. Maps and lists show it, but no gateway hears
  /// of it.
  outline,
};

/// What a protocol's rules say about an entity's updates.
struct Traits {
  /// False in a local Cartesian frame, such as a game's level.
  bool on_globe = true;
  motion::TrackerOptions tracking;
  /// The world removes the entity after this long a silence. Without it, only its gateway does.
  std::optional<Duration> lifetime;
  /// The time between updates that the sender claims, or zero.
  Duration interval{};
  Sharing sharing = Sharing::by_world;
};

/// An entity with its history, on the world's clock.
class Track : public Entity {
 public:
  /// The best estimate for any moment, past or future.
  motion::Shown at(Time moment) const { return tracker().at(moment.time_since_epoch()); }
  /// What to draw in the present: corrections fade in where at() would jump.
  motion::Shown show(Time now) const { return tracker().show(now.time_since_epoch()); }
  /// The latest state, with the rates that its sender left out worked out from the earlier ones.
  Kinematics latest_state() const;
  /// The last moment for which the state is known. That moves on for an entity whose silence means rest.
  Time known_until(Time now) const;

  void take(const Update& update, Time now);

  /// The gateway by which it came. It is never sent back through that one.
  const Gateway* origin = nullptr;
  Key key = 0;
  /// What users call it in the tools. It is unique among its gateway's entities, as a name need not be.
  std::string handle;
  Traits traits;
  std::uint64_t updates = 0;

 private:
  /// The latest sample, stamped with our clock.
  motion::Sample dated_sample() const;
  motion::Tracker& tracker() const;

  /// Made by the first question, since most entities of a busy server are only ever forwarded.
  mutable std::unique_ptr<motion::Tracker> tracker_;
};

}  // namespace flockwire::world
