#pragma once

#include "protocols/native/client_view.hpp"
#include "protocols/native/connection.hpp"
#include "protocols/native/control.hpp"

namespace flockwire::native {

struct ServerEntities;

/// One client, as the server sees it. It applies the client's changes to the entities, as far as they are allowed.
class RemoteClient final : public Listener {
 public:
  RemoteClient(ServerEntities& server, ClientInfo client, const Connection::Setup& setup);

  void accept(const Allowance& allowance, const ResetToken& token);
  /// Does nothing for a client that was refused.
  void send_accept(const ResetToken& token);
  void refuse(const control::Message& why);
  void send(const control::Message& message) { connection.send_control(control::encode(message)); }
  void begin_round(Round round, Duration since_last);

  /// Whether the client has confirmed that it is accepted.
  bool ready() const { return ready_; }
  bool can_own_more() const { return view.owned().size() < info_.allowance.max_entities; }
  ClientInfo info() const { return {info_.id, info_.name, info_.key, connection.peer(), info_.allowance}; }
  ClientId id() const { return info_.id; }
  const Address& first_address() const { return info_.address.address; }

  Connection connection;
  ClientView view;
  /// When the ConnectionTable will next wake it.
  Time scheduled = never;

 private:
  bool takes_snapshots() const override { return ready_ && connection.open(); }
  bool takes_messages() const override;
  void on_message(std::uint8_t channel, ByteView message) override;
  void on_change(Replica& replica, ReplicaChange change) override;
  void on_remove(const Replica& replica) override;

  void spawn(const Replica& replica, const Description& description);
  /// Null unless this client owns the entity now, and has done so since that epoch began.
  Entry* owned_entry(EntityId entity, std::optional<std::uint32_t> epoch) const;
  Motion latest_motion(const Replica& replica) const;

  ServerEntities& server_;
  ClientInfo info_;
  Time admitted_at_;
  bool accepted_ = false;
  bool ready_ = false;
};

}  // namespace flockwire::native
