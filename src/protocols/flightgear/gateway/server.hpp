#pragma once

#include "protocols/flightgear/gateway/chat/cockpit.hpp"
#include "protocols/flightgear/gateway/roster.hpp"
#include "protocols/flightgear/gateway/router.hpp"
#include "protocols/flightgear/gateway/source_limits.hpp"
#include "protocols/flightgear/gateway/visitors.hpp"
#include "protocols/flightgear/message_reader.hpp"
#include "server/bans.hpp"
#include "server/cluster/cluster.hpp"
#include "server/log.hpp"
#include "server/refusals.hpp"

namespace flockwire::server::fg {

/// A FlightGear multiplayer server with no socket or clock. It checks and admits messages; its Router sends them on,
/// byte for byte, unless its Compensator serves the receiver. As a gateway it also puts each pilot in the world, and
/// shows the world's visitors to the pilots.
class Server final : public Node, private world::Gateway {
 public:
  struct Surroundings {
    world::World& world;
    const Bans& bans;
    Access& access;
    Refusals& refusals;
    Log& log;
    /// Null for a server by itself.
    cluster::Cluster* cluster = nullptr;
  };

  Server(const Surroundings& surroundings, Settings settings);

  /// Keeps the pilots, but for those behind a server that is no longer trusted.
  void configure(Settings settings);
  /// Gives the relays and crossfeeds of that `HOST:PORT` the address to send to, and all that they may send from.
  void set_peer_address(const std::string& name, const Endpoint& endpoint, const std::vector<Endpoint>& known_as = {});
  /// Removes those who are banned, or no longer admitted.
  void enforce_bans();
  /// The server's own pilots, as of the demo, send from there and need no admission.
  void set_own_source(const std::optional<Endpoint>& source) { own_source_ = source; }
  /// Call it four times a second, with the share of that time in which this thread was at work.
  void note_load(double busy_share) { compensator_.note_load(busy_share); }

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

  /// These three are for a server in a cluster.
  void receive_from_cluster(const cluster::Arrival& arrival, ByteView bytes, Time now, DatagramSink& out);
  void give_up_callsign(std::string_view callsign);
  void add_views(std::vector<world::View>& views) const;

  const world::World& all_entities() const { return around_.world; }
  const Bans& bans() const { return around_.bans; }
  const Roster& roster() const { return roster_; }
  const Compensator& compensator() const { return compensator_; }
  Cockpit& cockpit() { return cockpit_; }
  /// The relay's short name, the name of a server of the cluster, or else the address.
  std::string describe_relay(const Origin& origin) const;
  void report(Report& report, Time now) const;

  /// Hears when a local pilot has joined, or is about to leave.
  std::function<void(const Pilot& pilot, bool joined)> on_local_change;
  /// Gets what a recording should keep of each pilot's delay.
  std::function<void(const flightgear::DelayRecord& record, Time now)> on_delay_record;
  /// Says how long the datagram that is being received has waited to be read.
  std::function<Duration()> input_wait;
  /// Unix time minus the times that we are given.
  void set_utc_offset(Duration offset) { utc_offset_ = offset; }
  /// Called when the deadline has come forward outside receive() and advance().
  void on_wake(std::function<void()> wake) { visitors_.wake = std::move(wake); }

 private:
  using Verdict = std::optional<Drop>;

  void on_update(const world::Track& visitor) override { visitors_.on_update(visitor); }
  void on_remove(const world::Track& visitor) override { visitors_.on_remove(visitor); }

  Verdict handle(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out);
  Verdict accept(const Origin& origin, const flightgear::MessageView& message,
                 const std::optional<motion::DelayEstimate>& told_delay, Time now, DatagramSink& out);
  Verdict answer_ping(const Endpoint& from, const flightgear::MessageView& ping, Time now, DatagramSink& out);
  std::optional<Origin> trusted_origin(const Endpoint& from) const;
  /// A server with none of the features that need the chat leaves it alone.
  bool reads_chat() const { return settings_.present != presenter::Present::nobody || !settings_.page_url.empty(); }
  Verdict judge_access(const Origin& origin, std::string_view callsign) const;
  Verdict check_access(const Origin& origin, const flightgear::MessageView& message, Time now);
  void forward(Pilot& pilot, const Origin& via, const flightgear::MessageView& message, Time now, DatagramSink& out);
  Result<Pilot*, Drop> find_sender(const Origin& origin, const flightgear::MessageView& message, Time now);
  Result<Pilot*, Drop> admit(const Origin& origin, const flightgear::MessageView& message, Time now);
  void move(Pilot& pilot, const Origin& to, Time now);
  RelayPaths::Arrival follow_paths(Pilot& pilot, const Origin& origin, const flightgear::MessageView& message,
                                   Time now);
  void note_rival(Pilot& holder, const Endpoint& rival, Time now);
  void take_position(Pilot& pilot, const flightgear::MessageView& message, Time now);
  void share(Pilot& pilot, const flightgear::MessageView& message, Time now);
  bool is_full_for(const Origin& origin) const;
  void remove(Pilot& pilot, std::string_view why);
  void count_drop(Drop reason, const Endpoint& from, ByteView datagram, Time now);
  void send_to_cluster(const Pilot& pilot, const Origin& via, const flightgear::MessageView& message);
  bool passes_to_cluster(const Origin& via) const;
  Verdict ask_cluster_for(const Origin& origin, std::string_view callsign, Time now);
  void expire_pilots(Time now);
  void review_remote_pilots();
  void enter_origin(Pilot& pilot);
  void leave_origin(Pilot& pilot);

  std::string describe(const Origin& origin) const;
  Participant to_participant(const Pilot& pilot, Time now) const;

  Surroundings around_;
  Settings settings_;
  flightgear::MessageReader reader_;
  Roster roster_;
  SourceLimits limits_;
  Router router_{settings_};
  Compensator compensator_{roster_, router_, settings_};
  Cockpit cockpit_{compensator_, around_.access, settings_};
  Visitors visitors_{around_.world, around_.access, roster_, router_, compensator_, settings_};
  std::optional<Endpoint> own_source_;
  Duration utc_offset_{};
  Time expiry_check_ = never;

  std::uint64_t received_ = 0;
  std::uint64_t received_bytes_ = 0;
  std::uint64_t pings_ = 0;
  DropCounts drops_{};
};

}  // namespace flockwire::server::fg
