#pragma once

#include "protocols/native/entity_table.hpp"
#include "protocols/native/event_queue.hpp"
#include "protocols/native/held_messages.hpp"
#include "protocols/native/listener.hpp"
#include "protocols/native/message_record.hpp"
#include "protocols/native/parts.hpp"
#include "protocols/native/tick_clock.hpp"
#include "protocols/native/usage_meter.hpp"

#include <functional>
#include <memory>
#include <unordered_map>

namespace flockwire::native {

inline Error unusable_state() {
  return {"the state has a value that is not finite or is too large to send, or its attitude is all zeros",
          ErrorCode::invalid_argument};
}

inline Description description_of(const Entry& entry) {
  return {entry.entity.owner, entry.epoch, entry.entity.identity, entry.marks ? entry.marks->latest : Marks{}};
}

/// The entities and events of a server or a client. It keeps what the user sees and what is sent in step.
/// ServerEntities and ClientEntities add each side's rules of ownership.
struct Peer::State {
  State(schema::Template dictionary, bool reports_updates)
      : messages(std::move(dictionary)), report_updates(reports_updates) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  virtual ~State() = default;

  virtual Result<> check_may_spawn() const = 0;
  /// The entry has been given a source, with motion.
  virtual void on_publish(Entry& entry) = 0;
  virtual void on_move(Entry& /*entry*/) {}
  /// Removes the entity at the user's wish.
  virtual void remove(Entry& entry) = 0;
  /// Nothing unless it is the character that this side predicts.
  virtual std::optional<Kinematics> predicted_pose(const Entry& /*entry*/, Time /*frame*/) { return std::nullopt; }
  /// As Peer::pose_in() and Peer::pose(), taking no notice of what the entity is attached to.
  virtual std::optional<Kinematics> seen_pose(Entry& entry, const View& view) = 0;
  Kinematics present_pose(Entry& entry, Time frame);
  virtual const Payload* private_state(EntityId id) const;

  Result<Entry*> find_owned(EntityId id);
  /// The server's time for one of ours. It is clamped, so that a caller's `never` cannot overflow.
  Duration to_stamp(Time time) const;
  /// The entity's last state, which from now on is kept as the user gave it.
  const motion::Sample& keep_exact(Entry& entry) const;
  /// Rounds a state that the user has given, and sets it. That frees an attached entity.
  Result<> move(Entry& entry, const Kinematics& state, Duration stamp, bool teleports = false);
  Result<EntityId> spawn(const Description& description, const Kinematics& state, Time sampled_at);
  /// Encodes a client's payload into `scratch`. Fails if it is one that only the server may send.
  Result<> encode_untrusted(const Payload& payload);

  /// Starts sending an entity that has no source, as owned by `description.owner`.
  void publish(Entry& entry, const Description& description, const Motion& motion);
  /// These change both what the user sees and, if there is a source, what is sent.
  void set_description(Entry& entry, const Description& description);
  void set_part(Entry& entry, Part part, ByteView bytes);
  void set_motion(Entry& entry, const Motion& motion);
  /// Moves those of our entities that are attached to this one.
  void carry_children(const Entry& parent);
  /// Copies the controls and custom state among `parts`.
  void copy_parts(Entry& entry, const Replica& replica, unsigned parts);

  Event& report(Event::Kind kind, const Entry& entry);
  /// Reports the message, or holds it until its entity has appeared.
  void take_message(const HeldMessages::Channel& channel, const NotedMessage& message);
  /// Reports the held messages that need wait no longer, which includes all those of a sender that has `gone`.
  void release_messages(std::optional<ClientId> gone = {});
  void report_message(const HeldMessages::Channel& channel, const NotedMessage& message);

  /// These count traffic and record it, as far as the user has asked.
  void count_update(const Replica& replica, ReplicaChange change);
  void observe(const MessageRoute& route, ByteView payload);
  void record(const Entry& entry, bool removed = false) const {
    if (recorder) write_record(entry, removed);
  }
  void write_record(const Entry& entry, bool removed) const;

  ClientId self = ClientId::server;
  schema::Template messages;
  bool report_updates;
  double position_step_m = 0;
  bool on_globe = false;
  Duration clock_offset{};
  /// As of the latest receive() or advance().
  Time now{};
  /// The round that will carry a change made now.
  Round coming_round = 1;
  /// Whether there has been such a change.
  bool changed = false;

  TickClock ticks;
  /// How far a client's ticks are ahead of the server's.
  Duration lead{};
  std::unordered_map<EntityId, Payload> private_states;
  HeldMessages held;
  /// Bounds carry_children(), since clients can attach their entities in a ring.
  unsigned carry_depth = 0;

  std::unique_ptr<UsageMeter> meter;
  std::function<void(Time, ByteView)> recorder;
  Counters counters;
  EventQueue events{counters};
  EntityTable table;
  Bytes scratch;
  /// For poses that are not faded, so that asking for one changes no entity.
  MotionFeed estimator;
};

}  // namespace flockwire::native
