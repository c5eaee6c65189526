// Hubs that all relay to each other, and may be in a cluster too, so that a message can come by several paths.

#include "base/core/random.hpp"
#include "protocols/flightgear/gateway/airfield.hpp"

#include <list>
#include <set>

namespace flockwire::server::fg {
namespace {

/// Links with a random delay each way, which can lose datagrams.
class HubMesh {
 public:
  /// Servers are numbered from 1.
  struct Layout {
    std::uint8_t servers = 3;
    /// The servers up to this one are in a cluster.
    std::uint8_t last_member = 0;
    /// The servers before this one have no relays.
    std::uint8_t first_hub = 1;
    std::uint8_t leads_server = 1;
    std::uint8_t wings_server = servers;
  };

  HubMesh(const Layout& layout, std::uint64_t seed) : layout_(layout), random_(seed) {
    for (std::uint8_t own = 1; own <= layout.servers; ++own) {
      Settings settings{.hub = true};
      for (std::uint8_t other = 1; other <= layout.servers; ++other) {
        if (other == own) continue;
        if (std::min(own, other) >= layout.first_hub) settings.relays.push_back(to_string(host(other)));
        delays_[{host(own), host(other)}] = random_delay();
        if (std::max(own, other) <= layout.last_member) cluster_delays_[{host(own), host(other)}] = random_delay();
      }
      hubs_.emplace_back(*this, host(own), settings, own <= layout.last_member);
    }
  }

  /// After a start with losses and some time to settle, each pilot must get that many of 100 messages, none twice.
  void expect_without_copies(std::size_t least, Duration settling) {
    fly(1s, 0.4);
    fly(settling, 0);
    auto heard = fly(10s, 0);
    for (const Endpoint& pilot : {lead_.at, wing_.at}) {
      const std::multiset<double>& stamps = heard[pilot];
      EXPECT_THAT(stamps.size(), testing::AllOf(testing::Ge(least), testing::Le(101U)));
      EXPECT_EQ(std::set(stamps.begin(), stamps.end()).size(), stamps.size());
    }
  }

 private:
  struct Carried {
    Endpoint from;
    Endpoint to;
    Bytes bytes;
    bool by_cluster = false;
  };

  struct Hub final : DatagramSink, cluster::Cluster {
    Hub(HubMesh& owner, const Endpoint& address, const Settings& settings, bool is_member)
        : mesh(owner),
          at(address),
          server({world, bans, access, refusals, log, is_member ? this : nullptr}, settings) {}

    void take(const Carried& carried) {
      const cluster::ServerId sender{carried.from.address.v6_bytes().back()};
      if (carried.by_cluster) {
        server.receive_from_cluster({sender}, carried.bytes, mesh.now_, *this);
      } else {
        server.receive(carried.from, carried.bytes, mesh.now_, *this);
      }
      server.advance(mesh.now_, *this);
    }

    void send(const Endpoint& to, ByteView datagram) override {
      const auto link = mesh.delays_.find({at, to});
      if (link == mesh.delays_.end()) {
        mesh.heard_[to].insert(flightgear::MessageView::parse(datagram)->motion().time_s);
      } else if (!mesh.random_.chance(mesh.loss_)) {
        mesh.on_the_way_.emplace(mesh.now_ + link->second, Carried{at, to, to_bytes(datagram)});
      }
    }

    void send(const Vec3& /*position_m*/, ByteView message) override {
      for (const auto& [ends, delay] : mesh.cluster_delays_) {
        if (ends.first == at)
          mesh.on_the_way_.emplace(mesh.now_ + delay, Carried{at, ends.second, to_bytes(message), true});
      }
    }

    void join(std::string_view /*protocol*/, cluster::Member* /*member*/) override {}
    cluster::Grant ask_for(std::string_view /*callsign*/, Time /*now*/) override { return cluster::Grant::granted; }
    void hold(std::string_view /*callsign*/, Time /*now*/) override {}
    void release(std::string_view /*callsign*/) override {}
    void dispute(std::string_view /*callsign*/, Time /*now*/) override {}
    std::string name_of(cluster::ServerId /*server*/) const override { return "member"; }

    HubMesh& mesh;
    Endpoint at;
    world::World world;
    Bans bans;
    Access access;
    Refusals refusals;
    Log log;
    Server server;
  };

  static Bytes to_bytes(ByteView view) { return {view.begin(), view.end()}; }

  Duration random_delay() { return from_seconds(random_.uniform(0.005, 0.12)); }

  Hub& hub_at(const Endpoint& address) { return *std::ranges::find(hubs_, address, &Hub::at); }

  /// Returns the stamps that each pilot got during the call.
  std::map<Endpoint, std::multiset<double>> fly(Duration span, double loss) {
    loss_ = loss;
    heard_.clear();
    for (const Time end = now_ + span; now_ < end; now_ += 10ms) {
      if (now_.time_since_epoch() % 100ms == 0ms) {
        hub_at(host(layout_.leads_server)).take({lead_.at, {}, to_bytes(lead_.message(now_).bytes())});
        hub_at(host(layout_.wings_server)).take({wing_.at, {}, to_bytes(wing_.message(now_).bytes())});
      }
      while (!on_the_way_.empty() && on_the_way_.begin()->first <= now_) {
        const Carried next = on_the_way_.extract(on_the_way_.begin()).mapped();
        hub_at(next.to).take(next);
      }
    }
    return heard_;
  }

  const Flyer lead_{"LEAD", host(101)};
  const Flyer wing_{"WING", host(102)};
  Layout layout_;
  Random random_;
  double loss_ = 0;
  Time now_{1000s};
  std::list<Hub> hubs_;
  std::map<std::pair<Endpoint, Endpoint>, Duration> delays_;
  std::map<std::pair<Endpoint, Endpoint>, Duration> cluster_delays_;
  std::multimap<Time, Carried> on_the_way_;
  std::map<Endpoint, std::multiset<double>> heard_;
};

TEST(Hubs, CarryTheFullRateWithoutCopiesWhateverWasLostAtFirst) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    HubMesh({.servers = static_cast<std::uint8_t>(3 + seed % 3)}, seed).expect_without_copies(99, 6s);
  }
}

// A message is lost if it comes only by a path that has never brought the same one as another, as an announcement can.
TEST(Hubs, CarryNearlyAllBetweenAClusterAndAHubOutsideItWhicheverPathIsFastest) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    // The lead flies in turn at the member without relays, and at one that is a hub.
    const auto leads_server = static_cast<std::uint8_t>(1 + seed % 2);
    HubMesh({.servers = 4, .last_member = 3, .first_hub = 2, .leads_server = leads_server}, seed)
        .expect_without_copies(94, 8s);
  }
}

}  // namespace
}  // namespace flockwire::server::fg
