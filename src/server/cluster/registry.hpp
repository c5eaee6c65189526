#pragma once

#include "server/admin.hpp"
#include "server/cluster/rules.hpp"
#include "server/cluster/store.hpp"
#include "server/disk_task.hpp"

namespace flockwire::server::cluster {

/// Keeps this server's callsigns, bans and invitations in step with the Store, which it uses on another thread. While
/// the store is away the server goes on by itself, and all is reconciled when it is back.
class Registry {
 public:
  struct Options {
    ServerId self{};
    int replicas = 1;
    std::filesystem::path agreed_file;
    Rules agreed;
  };

  Registry(io::EventLoop& loop, Log& log, ServerControl& server, Options options);
  ~Registry();
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  /// Null while NATS is away.
  void set_connection(std::shared_ptr<nats::Connection> connection);
  /// Call it after changing the callsigns.
  void hurry();
  /// Call it when the bans or invitations have changed.
  void note_own_change();

  /// Why the store cannot be used although NATS is there, or else empty.
  const std::string& trouble() const { return trouble_; }

  Callsigns callsigns;
  std::function<void(std::string_view callsign)> on_callsign_lost;

 private:
  void exchange();
  void conclude(const Store::Request& request, const Store::Reply& reply);
  void drop_store();
  void take_changes(const std::vector<nats::Entry>& entries);
  void reconcile_rules();
  bool adopt(Rules own, const Rules& changes);

  Log& log_;
  ServerControl& server_;
  Options options_;
  std::shared_ptr<nats::Connection> connection_;
  std::shared_ptr<Store> store_;
  bool is_exchanging_ = false;
  std::string trouble_;

  /// What the store holds, as far as it has said. Rules that have ended stay, with empty lines.
  Rules stored_;
  std::map<std::string, std::uint64_t> revisions_;
  bool must_reconcile_ = true;
  Rules to_give_;

  WayBack way_back_;
  io::Worker worker_;
  io::Timer timer_;
  DiskTask<Result<>, Result<>> agreed_store_;
};

}  // namespace flockwire::server::cluster
