#pragma once

#include "protocols/native/entity_table.hpp"
#include "protocols/native/event_queue.hpp"
#include "protocols/native/parts.hpp"

namespace flockwire::native {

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

  Result<Entry*> find_owned(EntityId id);
  /// The server's time for one of ours. It is clamped, so that a caller's `never` cannot overflow.
  Duration to_stamp(Time time) const;
  /// The entity's last state, which from now on is kept as the user gave it.
  const motion::Sample& keep_exact(Entry& entry) const;
  /// Rounds a state that the user has given, and sets it.
  Result<> move(Entry& entry, const Kinematics& state, Duration stamp);

  /// Starts sending an entity that has no source, as owned by `description.owner`.
  void publish(Entry& entry, const Description& description, const Motion& motion);
  /// These change both what the user sees and, if there is a source, what is sent.
  void set_description(Entry& entry, const Description& description);
  void set_part(Entry& entry, Part part, ByteView bytes);
  void set_motion(Entry& entry, const Motion& motion);
  /// Copies the controls and custom state among `parts`.
  void copy_parts(Entry& entry, const Replica& replica, unsigned parts);

  Event& report(Event::Kind kind, const Entry& entry);
  void report_message(ClientId from, std::uint8_t channel, ByteView message);

  ClientId self = ClientId::server;
  schema::Template messages;
  bool report_updates;
  double position_step_m = 0;
  Duration clock_offset{};
  /// As of the latest receive() or advance().
  Time now{};
  /// The round that will carry a change made now.
  Round coming_round = 1;
  /// Whether there has been such a change.
  bool changed = false;

  Counters counters;
  EventQueue events{counters};
  EntityTable table;
  Bytes scratch;
  /// For poses that are not faded, so that asking for one changes no entity.
  MotionFeed estimator;
};

}  // namespace flockwire::native
