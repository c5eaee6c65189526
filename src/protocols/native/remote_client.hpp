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

  /// Carries on the session of a client that has this one's id. Call it before accept().
  void resume(RemoteClient& former);
  void accept(const Allowance& allowance, const ResetToken& token);
  /// Does nothing for a client that was refused.
  void send_accept(const ResetToken& token);
  void refuse(const control::Message& why);
  void send(const control::Message& message) { connection.send_control(control::encode(message)); }
  void begin_round(Round round, Duration since_last);

  /// Ends the connection and the session.
  void dismiss(const Error& reason, Duration linger);
  /// Call once the connection has closed. True while the session is kept for the client to resume.
  bool awaits_resume();
  Time next_deadline() const { return suspended_until_ ? *suspended_until_ : connection.next_deadline(); }

  /// Whether it has a session that another connection could take over.
  bool has_session() const { return accepted_ && !dismissed_ && (connection.open() || suspended_until_); }
  bool has_token(const ResumeToken& token) const { return token_ && equal_in_constant_time(*token_, token); }
  const Key& key() const { return info_.key; }
  bool can_own_more() const { return view.owned().size() < info_.allowance.max_entities; }
  ClientInfo info() const;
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
  /// Whether the client has confirmed that it is accepted.
  bool ready_ = false;
  bool dismissed_ = false;
  std::optional<ResumeToken> token_;
  std::optional<Time> suspended_until_;
  /// The highest in the ids of the entities that the session has spawned.
  std::uint32_t last_serial_ = 0;
};

}  // namespace flockwire::native
