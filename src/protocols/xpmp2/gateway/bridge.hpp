#pragma once

#include "protocols/xpmp2/type_table.hpp"
#include "world/world.hpp"

#include <flockwire/xpmp2/receiver.hpp>
#include <flockwire/xpmp2/sender.hpp>

namespace flockwire::xpmp2 {

inline constexpr std::string_view protocol_name = "xpmp2";

struct BridgeOptions {
  /// Its id is replaced by one that is marked as a bridge's.
  SenderOptions sender;
  /// Different for each bridge and each start.
  std::uint32_t random = 0;
  bool to_lan = true;
  bool from_lan = true;
  /// Whether LAN aircraft may be passed on to other servers. Those of other bridges never are.
  bool relay = false;
  bool draw_labels = true;
  TypeTable types;
  /// Keeps LAN aircraft out of the World by callsign.
  std::function<bool(std::string_view)> is_banned;
};

/// Shows a World's entities to the LAN ("pilots" here), and the LAN's aircraft to the World ("guests").
///
/// Guests never go back to the LAN. Where a relay brings one aircraft by a second way, it is recognised as a twin by
/// its callsign and place, and appears once on each side.
class Bridge final : public Node, private world::Observer {
 public:
  Bridge(world::World& world, BridgeOptions options);
  ~Bridge() override;
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;
  /// Takes the pilots off the LAN.
  void leave(Time now, DatagramSink& out) { sender_.leave(now, out); }

  std::size_t guests() const { return guests_.size(); }
  const Sender& sender() const { return sender_; }
  const Receiver& receiver() const { return receiver_; }

 private:
  struct Pilot {
    world::EntityId entity{};
    world::Identity identity;
    /// On the local clock.
    motion::Tracker tracker;
    world::Controls controls;
    /// The sender knows this too, but asking it for every update is a fifth of the bridge's work.
    bool is_sent = false;
  };

  struct Guest {
    std::string callsign;
    /// Absent while it is kept out of the World.
    std::optional<world::EntityId> entity;
    /// What its model was chosen by.
    Text<4> type;
    Text<4> airline;
    /// A pilot is its twin. That lasts a while, so that a jump which reaches one of them first changes nothing.
    Time twin_until = Time::min();
  };

  void on_update(const world::Entity& entity) override;
  void on_remove(const world::Entity& entity) override;
  AircraftId enrol(const world::Entity& entity);
  bool is_on_lan_already(const world::Entity& entity);
  void bring_up_to_date(Aircraft& aircraft, Time now);

  void welcome(const RemoteAircraft& aircraft);
  void choose_callsign(const RemoteAircraft& aircraft, Guest& guest);
  bool clashes_with_pilot(const RemoteAircraft& aircraft, Guest& guest) const;
  void publish(const RemoteAircraft& aircraft, Guest& guest);
  void withdraw(Guest& guest);
  void dismiss(const RemoteAircraft& aircraft);

  world::World& world_;
  BridgeOptions options_;
  Sender sender_;
  Receiver receiver_;
  std::unordered_map<AircraftId, Pilot> pilots_;
  std::unordered_map<world::EntityId, AircraftId> pilot_ids_;
  std::unordered_multimap<std::string, world::EntityId> pilots_by_name_;
  /// By the receiver's local id.
  std::unordered_map<AircraftId, Guest> guests_;
  std::unordered_map<std::string, AircraftId> guests_by_callsign_;
};

}  // namespace flockwire::xpmp2
