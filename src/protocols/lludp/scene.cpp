#include <flockwire/lludp/scene.hpp>

#include "protocols/lludp/compressed_update.hpp"
#include "protocols/lludp/dead_reckoning.hpp"
#include "protocols/lludp/framing.hpp"

#include <lludp_builtin.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace flockwire::lludp {
namespace {

constexpr std::uint8_t avatar_kind = 47;
/// An attachment's part on an avatar that sits on a vehicle's part is four deep. The limit also ends loops.
constexpr int max_depth = 8;
constexpr std::size_t max_name_bytes = 64;
constexpr Duration orbit_interval = std::chrono::milliseconds{100};

/// As in the viewer, a datagram that lies further back than this is taken for a fresh start.
constexpr Serial longest_overtaking = 65536;

bool was_overtaken(Serial sequence, const std::optional<Serial>& by) {
  return by && sequence <= *by && *by - sequence < longest_overtaking;
}

/// The value of one line `Key Type Access Receivers value`.
std::string_view name_value(std::string_view lines, std::string_view key) {
  while (!lines.empty()) {
    std::string_view line = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    if (line.substr(0, line.find(' ')) != key) continue;
    for (int word = 0; word < 4; ++word) line.remove_prefix(line.find(' ') + 1);
    return line.substr(0, max_name_bytes);
  }
  return {};
}

}  // namespace

struct Scene::State {
  struct Object {
    schema::Uuid full_id;
    std::uint32_t parent_id = 0;
    bool is_avatar = false;
    std::string name;
    /// In the parent's frame and in real time.
    ObjectMotion motion;
    Time moved_at{};
    /// The datagrams that last described it and last moved it.
    std::optional<Serial> described_by;
    std::optional<Serial> moved_by;
    bool shown = false;
  };
  struct Placed {
    ObjectMotion motion;
    bool orbits = false;
  };

  /// Nothing while an ancestor is unknown.
  std::optional<Placed> place(std::uint32_t id, Time when, int depth = 0) const {
    const auto found = objects.find(id);
    if (found == objects.end() || depth > max_depth) return std::nullopt;
    const Object& object = found->second;
    const ObjectMotion own = carried_on(object.motion, when - object.moved_at);
    if (object.parent_id == 0) return Placed{own};
    const std::optional<Placed> parent = place(object.parent_id, when, depth + 1);
    if (!parent) return std::nullopt;
    return Placed{composed(parent->motion, own), parent->orbits || parent->motion.angular_velocity_radps != Vec3{0}};
  }

  /// `visit` may remove any links, so no iterator is kept across it.
  template <class Visit>
  void for_each_child(std::uint32_t id, Visit visit) {
    for (auto link = links.lower_bound({id, 0}); link != links.end() && link->first == id;) {
      const std::uint32_t child = link->second;
      visit(child);
      link = links.upper_bound({id, child});
    }
  }

  /// Reports the object and its descendants, or that they can no longer be placed.
  void report(std::uint32_t id, int depth = 0) {
    Object& object = objects.at(id);
    const std::optional<Placed> placed = place(id, now);
    if (!placed && !object.shown) return;
    object.shown = placed.has_value();
    if (placed) {
      const motion::Sample sample{.stamp = now.time_since_epoch(),
                                  .state = to_kinematics(placed->motion),
                                  .acceleration_mps2 = placed->motion.acceleration_mps2};
      listener->update({id, object.full_id, object.parent_id, object.is_avatar, object.name, sample, placed->orbits});
    } else {
      listener->remove(id);
    }
    if (depth < max_depth) for_each_child(id, [&](std::uint32_t child) { report(child, depth + 1); });
  }

  Object* find_or_add(std::uint32_t id) {
    if (id != 0 && (objects.size() < max_objects || objects.contains(id))) return &objects[id];
    ++refused;
    return nullptr;
  }

  void move(std::uint32_t id, Object& object, const ObjectMotion& sent) {
    object.motion = in_real_time(sent, dilation);
    object.moved_at = now;
    object.moved_by = sequence;
    if (object.motion.angular_velocity_radps != Vec3{0}) {
      spinning.insert(id);
    } else {
      spinning.erase(id);
    }
  }

  void apply(const FullUpdate& update) {
    const std::uint32_t id = update.local_id;
    if (const auto killed_by = killed.find(id); killed_by != killed.end()) {
      if (was_overtaken(sequence, killed_by->second)) return;
      killed.erase(killed_by);
    }
    Object* object = find_or_add(id);
    if (object == nullptr || was_overtaken(sequence, object->described_by)) return;
    object->described_by = sequence;
    object->full_id = update.full_id;
    object->is_avatar = update.kind == avatar_kind;
    if (const std::string_view first = name_value(update.name_values, "FirstName"); !first.empty())
      object->name.assign(first).append(" ").append(name_value(update.name_values, "LastName"));
    if (object->parent_id != update.parent_id) {
      links.erase({object->parent_id, id});
      if (update.parent_id != 0) links.emplace(update.parent_id, id);
      object->parent_id = update.parent_id;
    }
    // A resend can arrive after later terse updates. It still says what the object is, but not where.
    if (!was_overtaken(sequence, object->moved_by)) move(id, *object, update.motion);
    report(id);
  }

  void apply(const TerseUpdate& update) {
    if (killed.contains(update.local_id)) return;
    Object* object = find_or_add(update.local_id);
    if (object == nullptr || was_overtaken(sequence, object->moved_by)) return;
    if (update.motion.foot_plane) object->is_avatar = true;
    move(update.local_id, *object, update.motion);
    report(update.local_id);
  }

  template <class Update>
  void apply_if_valid(const std::optional<Update>& update) {
    if (update) {
      apply(*update);
    } else {
      ++refused;
    }
  }

  /// Parts and attachments go with their parent. An avatar that sat on it stays, to be placed by its next update.
  void kill(std::uint32_t id, int depth = 0) {
    const auto found = objects.find(id);
    if (found != objects.end() && was_overtaken(sequence, found->second.described_by)) return;
    if (killed.size() >= max_objects) killed.clear();
    killed[id] = sequence;
    if (found == objects.end()) return;
    if (found->second.shown) listener->remove(id);
    links.erase({found->second.parent_id, id});
    spinning.erase(id);
    objects.erase(found);
    for_each_child(id, [&](std::uint32_t child) {
      if (depth < max_depth && !objects.at(child).is_avatar) kill(child, depth + 1);
      if (objects.contains(child)) report(child);
    });
  }

  template <class Message>
  bool read_update(const Packet& packet, Message& message) {
    if (packet.wire_id != Message::description.wire_id) return false;
    if (!schema::decode(packet.body, message)) {
      ++refused;
      return false;
    }
    if constexpr (requires { message.region_data; }) {
      if (message.object_data.empty()) return false;
      region_handle = message.region_data.region_handle;
      dilation = message.region_data.time_dilation / 65535.0;
    }
    return true;
  }

  void take(const Packet& packet) {
    if (read_update(packet, terse)) {
      for (const auto& entry : terse.object_data) apply_if_valid(read_terse_update(entry.data));
    } else if (read_update(packet, compressed)) {
      for (const auto& entry : compressed.object_data) apply_if_valid(read_compressed_update(entry.data));
    } else if (read_update(packet, full)) {
      for (const auto& entry : full.object_data) apply_if_valid(to_full_update(entry));
    } else if (read_update(packet, kills)) {
      for (const auto& entry : kills.object_data) kill(entry.id);
    }
  }

  static std::optional<FullUpdate> to_full_update(const builtin::ObjectUpdate::ObjectDataBlock& entry) {
    const std::optional<ObjectMotion> motion = read_full_motion(entry.object_data);
    if (!motion) return std::nullopt;
    return FullUpdate{entry.id,     entry.full_id, entry.parent_id,
                      entry.p_code, *motion,       schema::without_nul(entry.name_value)};
  }

  void report_orbits() {
    if (now < next_orbit_report) return;
    next_orbit_report = now + orbit_interval;
    for (const std::uint32_t id : spinning) {
      if (objects.at(id).moved_at != now) for_each_child(id, [this](std::uint32_t child) { report(child, 1); });
    }
  }

  // Trees, because the ids come from the network and could be chosen to collide in a hash table.
  std::map<std::uint32_t, Object> objects;
  /// Parent and child. The parent need not be known.
  std::set<std::pair<std::uint32_t, std::uint32_t>> links;
  std::set<std::uint32_t> spinning;
  /// By which datagram, so that a late update does not bring the object back.
  std::map<std::uint32_t, Serial> killed;
  Time next_orbit_report = Time::min();
  std::uint64_t region_handle = 0;
  std::uint64_t refused = 0;

  // These describe the packet that is being applied.
  Serial sequence = 0;
  Time now{};
  double dilation = 1;
  SceneListener* listener = nullptr;
  builtin::ObjectUpdate full;
  builtin::ObjectUpdateCompressed compressed;
  builtin::ImprovedTerseObjectUpdate terse;
  builtin::KillObject kills;
};

Scene::Scene() : state_(std::make_unique<State>()) {}
Scene::Scene(Scene&&) noexcept = default;
Scene& Scene::operator=(Scene&&) noexcept = default;
Scene::~Scene() = default;

void Scene::receive(const Packet& packet, Time arrival, SceneListener& listener) {
  State& s = *state_;
  s.sequence = WireSequence::unwrap(packet.sequence, s.sequence);
  s.now = arrival;
  s.listener = &listener;
  s.take(packet);
  s.report_orbits();
}

void Scene::clear(SceneListener& listener) {
  for (const auto& entry : state_->objects) {
    if (entry.second.shown) listener.remove(entry.first);
  }
  *state_ = State{.refused = state_->refused};
}

std::optional<Kinematics> Scene::predict(std::uint32_t local_id, Time when) const {
  const std::optional<State::Placed> placed = state_->place(local_id, when);
  return placed ? std::optional(to_kinematics(placed->motion)) : std::nullopt;
}

std::uint64_t Scene::region_handle() const {
  return state_->region_handle;
}

std::size_t Scene::unplaced() const {
  const auto is_unplaced = [](const auto& entry) { return !entry.second.shown; };
  return static_cast<std::size_t>(std::count_if(state_->objects.begin(), state_->objects.end(), is_unplaced));
}

std::uint64_t Scene::refused() const {
  return state_->refused;
}

}  // namespace flockwire::lludp
