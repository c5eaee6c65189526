#pragma once

#include "protocols/native/connection.hpp"
#include "protocols/native/control.hpp"
#include "protocols/native/interest_index.hpp"
#include "protocols/native/peer_state.hpp"

#include <flockwire/native/server.hpp>

namespace flockwire::native {

class Member;

/// A server's entities, and who owns each.
struct Authority : Peer::State {
  explicit Authority(const ServerOptions& given);

  Result<> check_may_spawn() const override;
  void on_publish(Item& item) override;
  void on_move(Item& item) override { index.move(*item.source); }
  void on_user_remove(Item& item) override;
  /// The client has heard that it is accepted.
  virtual void on_ready(Member& member) = 0;

  /// Null for the server itself, and for a client that is not ready or has gone.
  Member* find_member(ClientId id) const;
  void hand_over(Item& item, ClientId to);
  void warn_creator(const Item& item) const;
  /// Call before erasing the item.
  void unlist(Item& item);
  /// Removes an entity because of its owner.
  void vanish(Item& item);

  ServerOptions options;
  InterestIndex index;
  std::map<ClientId, Member*> ready_members;
  Time now{};
};

/// One client, as the server sees it. It applies the client's changes to the Authority, as far as they are allowed.
class Member final : public Connection::Listener {
 public:
  Member(Authority& authority, ClientInfo client, const Connection::Setup& setup);

  void accept(const Allowance& allowance);
  void refuse(const control::Message& why);
  bool ready() const { return ready_; }
  /// Does nothing once the server has `imposed` an interest, unless it does so again.
  void set_interest(const Interest& interest, bool imposed);
  void begin_round(Tick tick, Duration since_last);

  bool can_own_more() const { return owned_.size() < allowance_.max_entities; }
  void own(const Item& item);
  void disown(const Item& item);
  /// Ends its ownership of everything.
  void release_entities();

  ClientInfo info() const;
  ClientId id() const { return info_.id; }
  const Address& first_address() const { return info_.address.address; }
  const Vec3& centre_m() const { return interest_.centre_m; }
  Connection& connection() { return connection_; }

  /// For the server's timer queue.
  Time scheduled = never;

 private:
  bool takes_snapshots() const override { return ready_ && connection_.open(); }
  bool takes_messages() const override { return takes_snapshots() && authority_.events.has_room(); }
  void on_clock(const ClockReading& /*reading*/) override {}
  void on_message(std::uint8_t channel, ByteView message) override;
  void on_change(Replica& replica, SnapshotReceiver::Change change) override;
  void on_remove(const Replica& replica) override;

  void spawn(const Replica& replica, const Description& description);
  /// Null unless this client owns the entity now, and has done so since that tenure began.
  Item* owned_item(EntityId entity, std::optional<std::uint32_t> tenure) const;
  Motion latest_motion(const Replica& replica) const;
  void refresh_view(Tick tick);

  Authority& authority_;
  ClientInfo info_;
  Allowance allowance_;
  Connection connection_;
  Time admitted_at_ = authority_.now;
  bool accepted_ = false;
  bool ready_ = false;
  std::vector<EntityId> owned_;
  std::vector<std::uint32_t> owned_keys_;

  Interest interest_;
  bool interest_imposed_ = false;
  bool view_is_stale_ = true;
  Time view_refreshed_{};
  std::uint64_t additions_seen_ = 0;
};

}  // namespace flockwire::native
