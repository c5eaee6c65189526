#pragma once

#include "protocols/native/event_queue.hpp"
#include "protocols/native/parts.hpp"
#include "protocols/native/snapshot_receiver.hpp"

#include <flockwire/motion/tracker.hpp>

#include <unordered_map>

namespace flockwire::native {

/// Follows an entity's motions, which come in the order they were made, whatever their stamps say.
class MotionFeed {
 public:
  void push(const motion::Sample& sample) {
    if (sample.stamp < std::exchange(newest_, sample.stamp)) tracker.reset();
    tracker.push(sample);
  }
  void reset() { tracker.reset(); }

  motion::Tracker tracker{{.trust = motion::Trust::rest}};

 private:
  Duration newest_ = Duration::min();
};

/// One side's entry for an entity.
struct Item {
  Entity entity;
  std::uint32_t tenure = 0;
  /// Set if this side sends the entity: always on a server, and on a client while it is the owner.
  std::shared_ptr<Source> source;
  /// A client's copy from the server.
  Replica* replica = nullptr;
  /// Made by the first pose(), so entities that are never drawn cost nothing here.
  std::unique_ptr<MotionFeed> drawn;
  std::size_t list_index = 0;

  void link(Replica& copy) {
    replica = &copy;
    copy.item = this;
  }
  const History& history() const { return source ? source->history : replica->history; }
};

constexpr EntityId make_entity_id(ClientId creator, std::uint32_t serial) {
  return static_cast<EntityId>(std::uint64_t{static_cast<std::uint32_t>(creator)} << 32 | serial);
}

constexpr ClientId creator_of(EntityId id) {
  return static_cast<ClientId>(static_cast<std::uint64_t>(id) >> 32);
}

/// The entities and events of a server or a client.
struct Peer::State {
  State(schema::Template dictionary, bool reports_updates)
      : messages(std::move(dictionary)), report_updates(reports_updates) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  virtual Result<> check_may_spawn() const = 0;
  /// The item has been given a source, with motion.
  virtual void on_publish(Item& item) = 0;
  virtual void on_move(Item& /*item*/) {}
  /// The item is about to be erased at the user's wish.
  virtual void on_user_remove(Item& item) = 0;

  Item* find(EntityId id);
  Result<Item*> find_owned(EntityId id);
  Item& insert(EntityId id);
  void erase(Item& item);

  /// Starts sending the item, as owned by `description.owner`, in place of any earlier source.
  void publish(Item& item, const Description& description, const Motion& motion);
  /// These change both what the user sees and, if there is a source, what is sent.
  void set_description(Item& item, const Description& description);
  void set_part(Item& item, Part part, ByteView bytes);
  void set_motion(Item& item, const Motion& motion);
  /// The controls and custom state among `parts`.
  void copy_parts(Item& item, const Replica& replica, unsigned parts);

  /// Before the oldest motion that is kept, the entity stands there.
  Kinematics estimate(const Item& item, Time when);

  Event& report(Event::Kind kind, const Item& item);
  void report_message(ClientId from, std::uint8_t channel, ByteView message);

  ClientId self = ClientId::server;
  schema::Template messages;
  bool report_updates;
  double position_step_m = 0;
  Duration clock_offset{};
  /// The round that will carry a change made now.
  Tick next_tick = 1;
  /// Whether there has been such a change.
  bool changed = false;
  std::uint32_t last_serial = 0;

  Counters counters;
  EventQueue events{counters};
  std::unordered_map<EntityId, Item> items;
  std::vector<const Entity*> list;
  Bytes scratch;
  /// For estimate().
  MotionFeed scratch_feed;
};

}  // namespace flockwire::native
