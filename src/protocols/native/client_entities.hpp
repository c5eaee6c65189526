#pragma once

#include "protocols/native/adaptive_delay.hpp"
#include "protocols/native/control.hpp"
#include "protocols/native/listener.hpp"
#include "protocols/native/peer_state.hpp"
#include "protocols/native/snapshot_sender.hpp"

#include <map>
#include <memory>

namespace flockwire::native {

/// A client's entities: its copies of the server's, and those that it owns and sends.
struct ClientEntities : Peer::State, Listener {
  using Peer::State::State;

  Result<> check_may_spawn() const override;
  void on_publish(Entry& entry) override;
  void remove(Entry& entry) override;
  void on_change(Replica& replica, ReplicaChange change) override;
  void on_remove(const Replica& replica) override;
  void expect_change(const Replica& replica) const override {
    if (replica.entry != nullptr) prefetch(*replica.entry);
  }

  void revoke(EntityId id, const Error& reason);
  void take_private(const control::Private& state);
  /// Adds an entity of our own making, until the server's spawn for `tick` takes its place or it `expires`.
  Result<EntityId> add_prediction(const world::Identity& identity, const Motion& motion, std::int64_t tick,
                                  Time expires);
  void clear();
  /// Lets those entities vanish whose last state has been shown for long enough, and revokes predictions that have
  /// expired.
  void finish_departures();
  Time next_departure() const { return departures_.empty() ? never : departures_.begin()->first; }
  /// Starts a round with whatever has changed.
  void begin_round(SnapshotSender& sender);

  /// Set while connected.
  std::optional<control::Accept> terms;
  Duration round_interval{};
  /// How far the view lags. Null until the game takes one.
  std::unique_ptr<AdaptiveDelay> view_delay;
  /// To be sent with the next round.
  std::vector<control::Remove> removals;

 private:
  void time_update(const History& history);
  /// Applies a record that has a description, which may be a new entity or a new owner.
  void redefine(Replica& replica, const Description& description, ReplicaChange change);
  /// Reports that the server has taken one of our entities away, and erases it.
  void give_up(Entry& entry, const Error& reason);
  void vanish(Entry& entry);
  /// Lets an entity that has just appeared take over from the prediction of it, whose id it returns, or else zero.
  EntityId replace_prediction(Entry& entry, const Description& description, const Motion& motion);
  void stop_publishing(Entry& entry);
  void erase(Entry& entry);

  std::size_t owned_ = 0;
  std::multimap<Time, EntityId> departures_;
  /// The tick of each predicted spawn.
  std::map<EntityId, std::int64_t> predictions_;
  /// Ours, and still without a slot.
  std::vector<std::shared_ptr<Source>> waiting_;
};

}  // namespace flockwire::native
