#pragma once

#include "server/cluster/link.hpp"
#include "server/cluster/mirror.hpp"
#include "server/cluster/outlines.hpp"
#include "server/cluster/peers.hpp"
#include "server/cluster/registry.hpp"
#include "server/service.hpp"

namespace flockwire::server::cluster {

/// This server as one of a cluster: it joins the Link to the member, the Mirror, the Outlines and the Registry.
class ClusterNode final : public Cluster {
 public:
  ClusterNode(Context& context, ServerControl& server, const Settings& settings, Registry::Options options);
  ~ClusterNode() override;
  ClusterNode(const ClusterNode&) = delete;
  ClusterNode& operator=(const ClusterNode&) = delete;

  void join(std::string_view protocol, Member* member) override;
  void send(const Vec3& position_m, ByteView message) override {
    gather(Region::cube_at(position_m), {RecordKind::member, message});
  }
  Grant ask_for(std::string_view callsign, Time now) override;
  void hold(std::string_view callsign, Time now) override { registry_.callsigns.hold(callsign, now); }
  void release(std::string_view callsign) override { registry_.callsigns.release(callsign); }
  void dispute(std::string_view callsign, Time now) override { registry_.callsigns.dispute(callsign, now); }
  std::string name_of(ServerId server) const override { return peers_.name_of(server); }

  void note_rules_changed() { registry_.note_own_change(); }
  void report(Report& report) const;

 private:
  /// By the kind of message.
  struct Traffic {
    std::uint64_t full_rate_bytes = 0;
    std::uint64_t summary_bytes = 0;
  };

  void gather(const Region& cube, const Record& record);
  void publish_gathered();
  void publish_summary(const std::vector<Summary>& parts);
  void seal(Bytes& message);

  void on_link_change();
  void receive(const Link::Message& message, Time now);
  bool take_records(const Arrival& arrival, ByteView body, Time now);
  bool take_summary(const Arrival& arrival, ByteView body, Time now);
  void tick();
  void watch_lateness(Time now);

  Context& context_;
  ServerId self_;
  std::string member_protocol_;
  Member* member_ = nullptr;
  Peers peers_;
  std::uint64_t sequence_ = 0;
  /// What has come in this turn of the loop, with room for the envelopes.
  std::map<Region, Bytes> gathered_;
  Time summary_at_ = never;
  Time summarised_at_{};

  Traffic sent_;
  Traffic received_;
  std::uint64_t late_ = 0;
  std::uint64_t unsound_ = 0;
  /// As of the last tick.
  std::uint64_t late_or_dropped_ = 0;
  Time slow_until_ = Time::min();
  bool is_slow_ = false;
  bool has_told_of_absence_ = false;

  io::Timer publish_timer_{context_.loop, [this] { publish_gathered(); }};
  io::Timer settle_timer_{context_.loop, [this] { outlines_.settle(io::now()); }};
  io::Timer tick_timer_{context_.loop, [this] { tick(); }};
  Link link_;
  Registry registry_;
  Outlines outlines_{context_.world, [this] { settle_timer_.set(io::now()); }};
  Mirror mirror_{context_.world, std::bind_front(&ClusterNode::gather, this),
                 std::bind_front(&ClusterNode::name_of, this)};
};

}  // namespace flockwire::server::cluster
