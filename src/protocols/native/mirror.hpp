#pragma once

#include "protocols/native/connection.hpp"
#include "protocols/native/control.hpp"
#include "protocols/native/peer_state.hpp"

namespace flockwire::native {

/// A client's entities: its copies of the server's, and those that it owns and sends.
struct Mirror : Peer::State, Connection::Listener {
  using Peer::State::State;

  Result<> check_may_spawn() const override;
  void on_publish(Item& item) override;
  void on_user_remove(Item& item) override;
  void on_change(Replica& replica, SnapshotReceiver::Change change) override;
  void on_remove(const Replica& replica) override;
  void expect_change(const Replica& replica) const override {
    if (replica.item != nullptr) prefetch(*replica.item);
  }

  void revoke(EntityId id, std::string_view reason);
  void clear();
  /// Starts a round with whatever has changed.
  void begin_round(SnapshotSender& sender);

  /// Set while connected.
  std::optional<control::Accept> terms;
  /// To be sent with the next round.
  std::vector<control::Remove> removals;

 private:
  void redefine(Replica& replica, const Description& description, SnapshotReceiver::Change change);
  void adopt(Replica& replica, const Description& description);
  void give_up(Item& item, std::string_view reason);
  void stop_publishing(Item& item);

  std::size_t owned_ = 0;
  /// Ours, and still without a slot.
  std::vector<std::shared_ptr<Source>> waiting_;
};

}  // namespace flockwire::native
