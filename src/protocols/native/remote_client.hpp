#pragma once

#include "protocols/native/client_view.hpp"
#include "protocols/native/connection.hpp"
#include "protocols/native/control.hpp"
#include "protocols/native/input_buffer.hpp"

#include <memory>
#include <set>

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

  /// Sends an encoded payload. Fails if it is to wait for an entity that is hidden from this client.
  Result<> send_message(ByteView message, Delivery delivery);
  void set_character(EntityId entity);
  /// The next round tells the client the entity's private state, or to forget it.
  void touch_private(EntityId entity);

  /// Ends the connection and the session.
  void dismiss(const Error& reason, Duration linger);
  /// Call once the connection has closed. True while the session is kept for the client to resume.
  bool awaits_resume();
  Time next_deadline() const { return suspended_until_ ? *suspended_until_ : connection.next_deadline(); }

  /// Whether it has a session that another connection could take over.
  bool has_session() const { return accepted_ && !dismissed_ && (connection.open() || suspended_until_); }
  bool has_token(const ResumeToken& token) const { return token_ && equal_in_constant_time(*token_, token); }
  const Key& key() const { return info_.key; }
  bool has_had_round() const { return has_had_round_; }
  bool can_own_more() const { return view.owned().size() < info_.allowance.max_entities; }
  ClientInfo info() const;
  ClientId id() const { return info_.id; }
  const Address& first_address() const { return info_.address.address; }

  Connection connection;
  ClientView view;
  /// Null until the client sends one.
  std::unique_ptr<InputBuffer> inputs;
  /// When the ConnectionTable will next wake it.
  Time scheduled = never;

 private:
  bool takes_snapshots() const override { return ready_ && connection.open(); }
  bool takes_messages() const override;
  void on_message(std::uint8_t channel, ByteView message) override;
  bool on_ticks(ByteView body) override;
  void on_change(Replica& replica, ReplicaChange change) override;
  void on_remove(const Replica& replica) override;

  void touch_character();
  bool gets_reports() const;
  void send_report();
  void send_private_states();
  /// Empty unless the entity has one that this client may know.
  Bytes private_state_of(EntityId entity) const;

  void spawn(const Replica& replica, const Description& description, ReplicaChange change);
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
  bool has_had_round_ = false;
  std::optional<ResumeToken> token_;
  std::optional<Time> suspended_until_;
  /// The highest in the ids of the entities that the session has spawned.
  std::uint32_t last_serial_ = 0;
  std::set<EntityId> private_due_;
  /// The entities whose private state the client holds from the control channel.
  std::set<EntityId> private_sent_;
  /// Reports carry the character's private state until the client has confirmed a later tick than this.
  std::optional<std::int64_t> character_changed_at_;
};

}  // namespace flockwire::native
