// Hubs that all relay to each other, so that a message can come by several paths.

#include "base/core/random.hpp"
#include "protocols/flightgear/gateway/airfield.hpp"

#include <list>
#include <set>

namespace flockwire::server::fg {
namespace {

/// Links with a random delay each way, which can lose datagrams.
class HubMesh {
 public:
  HubMesh(std::uint8_t count, std::uint64_t seed) : random_(seed) {
    for (std::uint8_t own = 1; own <= count; ++own) {
      Settings settings{.hub = true};
      for (std::uint8_t other = 1; other <= count; ++other) {
        if (other == own) continue;
        settings.relays.push_back(to_string(host(other)));
        delays_[{host(own), host(other)}] = from_seconds(random_.uniform(0.005, 0.12));
      }
      hubs_.emplace_back(*this, host(own), settings);
    }
  }

  /// The pilots fly at the first and the last hub. Returns the stamps that each got during the call.
  std::map<Endpoint, std::multiset<double>> fly(Duration span, double loss) {
    loss_ = loss;
    heard_.clear();
    for (const Time end = now_ + span; now_ < end; now_ += 10ms) {
      if (now_.time_since_epoch() % 100ms == 0ms) {
        hubs_.front().take(lead.at, lead.message(now_).bytes());
        hubs_.back().take(wing.at, wing.message(now_).bytes());
      }
      while (!on_the_way_.empty() && on_the_way_.begin()->first <= now_) {
        const Carried next = on_the_way_.extract(on_the_way_.begin()).mapped();
        std::ranges::find(hubs_, next.to, &Hub::at)->take(next.from, next.bytes);
      }
    }
    return heard_;
  }

  const Flyer lead{"LEAD", host(101)};
  const Flyer wing{"WING", host(102)};

 private:
  struct Carried {
    Endpoint from;
    Endpoint to;
    Bytes bytes;
  };

  struct Hub final : DatagramSink {
    Hub(HubMesh& owner, const Endpoint& address, const Settings& settings)
        : mesh(owner), at(address), server({world, bans, access, refusals, log}, settings) {}

    void take(const Endpoint& from, ByteView datagram) {
      server.receive(from, datagram, mesh.now_, *this);
      server.advance(mesh.now_, *this);
    }

    void send(const Endpoint& to, ByteView datagram) override {
      const auto link = mesh.delays_.find({at, to});
      if (link == mesh.delays_.end()) {
        mesh.heard_[to].insert(flightgear::MessageView::parse(datagram)->motion().time_s);
      } else if (!mesh.random_.chance(mesh.loss_)) {
        mesh.on_the_way_.emplace(mesh.now_ + link->second, Carried{at, to, {datagram.begin(), datagram.end()}});
      }
    }

    HubMesh& mesh;
    Endpoint at;
    world::World world;
    Bans bans;
    Access access;
    Refusals refusals;
    Log log;
    Server server;
  };

  Random random_;
  double loss_ = 0;
  Time now_{1000s};
  std::list<Hub> hubs_;
  std::map<std::pair<Endpoint, Endpoint>, Duration> delays_;
  std::multimap<Time, Carried> on_the_way_;
  std::map<Endpoint, std::multiset<double>> heard_;
};

TEST(Hubs, CarryTheFullRateWithoutCopiesWhateverWasLostAtFirst) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    HubMesh mesh(static_cast<std::uint8_t>(3 + seed % 3), seed);
    mesh.fly(1s, 0.4);
    mesh.fly(6s, 0);
    auto heard = mesh.fly(10s, 0);
    for (const Endpoint& pilot : {mesh.lead.at, mesh.wing.at}) {
      const std::multiset<double>& stamps = heard[pilot];
      EXPECT_NEAR(static_cast<double>(stamps.size()), 100, 1) << "seed " << seed;
      EXPECT_EQ(std::set(stamps.begin(), stamps.end()).size(), stamps.size()) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace flockwire::server::fg
