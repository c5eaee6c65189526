#pragma once

// `flockwire admin`: its requests, and both ends of the local socket that carries them.

#include "base/core/table.hpp"
#include "io/streams.hpp"
#include "server/access/access.hpp"
#include "server/bans.hpp"
#include "server/config/server_settings.hpp"
#include "server/report.hpp"
#include "world/world.hpp"

namespace flockwire::server {

struct AdminRequest {
  std::string command;
  /// A callsign, address or subnet.
  std::string target;
  /// The target is a callsign even if it looks like an address.
  bool is_name = false;
  /// How long a ban or an invitation lasts; zero for the usual.
  std::uint32_t seconds = 0;
  std::string reason;
  bool jsonl = false;
};

/// What `admin` may do to a server.
class ServerControl {
 public:
  using Warnings = std::vector<std::string>;

  virtual ~ServerControl() = default;
  virtual Report report(Detail detail) const = 0;
  virtual const world::World& world() const = 0;
  virtual Bans& bans() = 0;
  /// Logs a change to the bans, enforces it at once, and calls `done` when it is stored.
  virtual void commit_bans(const std::string& change, std::function<void(const Result<>&)> done) = 0;
  virtual Access& access() = 0;
  /// The same for the invitations.
  virtual void commit_invitations(const std::string& change, std::function<void(const Result<>&)> done) = 0;
  /// The same for both, when other servers have changed them.
  virtual void commit_rules(const std::string& change, std::function<void(const Result<>&)> done) = 0;
  /// Reads the configuration again, and calls `done` when it is in force.
  virtual void reload(std::function<void(const Result<Warnings>&)> done) = 0;
  virtual void stop() = 0;
};

/// The server's end, which answers requests for as long as it lives.
class AdminSocket {
 public:
  /// Fails only if the operator named the socket. Without the default one the server runs all the same.
  Result<> open(io::EventLoop& loop, const ServerSettings& settings, Log& log, ServerControl& server);
  void close() { listener_.reset(); }
  void report(Report& report) const;

 private:
  std::string status_;
  std::unique_ptr<io::ReplyServer> listener_;
};

/// `90`, `90s`, `15m`, `12h` or `7d`, in seconds.
Result<std::uint32_t> parse_period(std::string_view text);

/// The client's side: asks the server that `options` describe, and gives the text to print.
Result<std::string> ask_admin(const ServeOptions& options, const AdminRequest& request);

/// Gives `send` the reply to one line from the socket.
void answer_admin(std::string_view line, ServerControl& server, const std::function<void(std::string)>& send);

/// Gets the text to print: at once, or later if the request has to wait for the disk.
using AdminAnswer = std::function<void(const Result<std::string>&)>;

void run_admin(const AdminRequest& request, ServerControl& server, const AdminAnswer& answer);

// The parts of run_admin().
Table invitations_table(const Invitations& invitations);
void invite(const AdminRequest& request, ServerControl& server, const AdminAnswer& answer);
void revoke(const AdminRequest& request, ServerControl& server, const AdminAnswer& answer);
/// For a commit: answers with the change, and says so if that could not be stored.
std::function<void(const Result<>&)> tell_when_stored(const std::string& change, const AdminAnswer& answer);
std::string describe_time(std::chrono::seconds unix_time);
std::string to_json_lines(const Table& table);

}  // namespace flockwire::server
