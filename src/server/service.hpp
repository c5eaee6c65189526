#pragma once

// The contract between the server and its services.

#include "server/access/access.hpp"
#include "server/bans.hpp"
#include "server/cluster/cluster.hpp"
#include "server/config/config.hpp"
#include "server/config/server_settings.hpp"
#include "server/log.hpp"
#include "server/refusals.hpp"
#include "server/report.hpp"
#include "world/interest.hpp"
#include "world/world.hpp"

#include <flockwire/io/udp_socket.hpp>

namespace flockwire::server {

/// What the services of one server share. It outlives them. All but `log` belongs to the loop's thread.
struct Context {
  io::EventLoop& loop;
  world::World& world;
  Log& log;
  const Bans& bans;
  Access& access;
  Refusals& refusals;
  /// As read at start-up, but for `name` and `blacklist`, which follow reloads.
  const ServerSettings& server;
  /// For UdpSocket::set_tap(). Empty unless the server records.
  io::Tap tap;
  /// Gathers the report of the whole server.
  std::function<Report(Detail)> report;
  /// Gathers what the clients of all services can see.
  std::function<std::vector<world::View>()> views;
  /// Null for a server by itself. It is set before any gateway starts.
  cluster::Cluster* cluster = nullptr;
};

/// What a reload could not do, in sentences for the operator.
struct ReloadNotes {
  /// The part concerned goes on as before.
  std::vector<std::string> failures;
  /// Settings that take effect only after a restart.
  std::vector<std::string> deferred;
};

/// One part of the server, such as a protocol. protocols/NAME/gateway defines
/// `std::unique_ptr<Service> make_NAME_service(Context&)`, and is found by its folder.
class Service {
 public:
  virtual ~Service() = default;

  /// For a service whose settings name further files. The function runs before each read(), and on a reload it runs on
  /// another thread and may outlive the service. So it must own all that it uses.
  virtual std::function<void(Config&)> file_reader() const { return {}; }
  /// Reads and keeps its settings, and acts on none: the file may yet prove bad. It must ask for every key it knows,
  /// even when switched off, because keys that nobody asks for are reported as mistakes.
  virtual void read(Config& config) = 0;
  /// In place of start(), for `--check`: reads the stored files that a start would, and makes none.
  virtual Result<> check_files() const { return {}; }
  /// Called once, after the first read(). A failure stops the server.
  virtual Result<> start() = 0;
  /// Called after each later read(), if the whole file was good. Neither may use the disk, as traffic is flowing.
  virtual void reload(ReloadNotes& notes) = 0;

  /// The bans or the access have changed: remove those who are now banned, or no longer admitted.
  virtual void enforce_bans() {}
  /// What its clients can see. In a cluster, only that comes from the other servers at the full rate.
  virtual void add_views(std::vector<world::View>& /*views*/) const {}
  virtual void report(Report& report) const = 0;
};

using MakeService = std::unique_ptr<Service> (*)(Context&);

}  // namespace flockwire::server
