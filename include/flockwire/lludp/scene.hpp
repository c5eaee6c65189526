#pragma once

// Follows the objects and avatars of a region through the updates that its server sends.

#include <flockwire/lludp/packet.hpp>
#include <flockwire/motion/sample.hpp>
#include <flockwire/schema/values.hpp>

#include <memory>

namespace flockwire::lludp {

/// An object or avatar, as an entity. It lives for the call.
struct SceneObject {
  std::uint32_t local_id = 0;
  /// Zero until a full update has been seen.
  schema::Uuid full_id;
  std::uint32_t parent_id = 0;
  bool is_avatar = false;
  /// An avatar's. It is text from the network.
  std::string_view name;
  /// In the region's frame, also for a child, and in real time. Updates carry no time, so the stamp is the arrival.
  motion::Sample sample;
  /// Carried round by a turning parent, so that a straight prediction soon goes wrong.
  bool orbits = false;
};

class SceneListener {
 public:
  virtual ~SceneListener() = default;
  virtual void update(const SceneObject& object) = 0;
  virtual void remove(std::uint32_t local_id) = 0;
};

/// Turns what one server sends on one circuit into entities: full, compressed and terse updates, and kills.
///
/// An update that was overtaken is ignored. A child is reported once its parent is known, and again whenever the parent
/// is. An object known only from terse updates, as in a capture that starts late, is taken to have no parent.
class Scene {
 public:
  static constexpr std::size_t max_objects = 65536;

  Scene();
  Scene(Scene&&) noexcept;
  Scene& operator=(Scene&&) noexcept;
  ~Scene();

  /// Takes any packet; those that say nothing about objects only keep orbiting children up to date.
  void receive(const Packet& packet, Time arrival, SceneListener& listener);
  /// Removes everything, as when the circuit has closed.
  void clear(SceneListener& listener);

  /// Where the object is by the server's own prediction, which holds until the next update.
  std::optional<Kinematics> predict(std::uint32_t local_id, Time when) const;
  /// Of the latest update: the south-west corner in metres, x in the high 32 bits and y in the low.
  std::uint64_t region_handle() const;
  /// Updates that were malformed, or for new objects beyond max_objects.
  std::uint64_t refused() const;
  /// Objects that the listener does not have, because an ancestor is unknown or they have more than 8.
  std::size_t unplaced() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flockwire::lludp
